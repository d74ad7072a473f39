/* One frame of a thread's stack. program/frames.h lists them. */
#pragma once

#include "program/program.h"

struct frame {
  struct registers registers; /* the stack pointer and program counter are always known */
  struct address_range slots; /* its part of the stack */
  const char *function;       /* null until frames_name, unless the debugger has named it */
  bool is_guess;              /* it, or one inside it, was found by looking for a return address */
  bool was_interrupted;       /* it was stopped or signalled, rather than making a call */
};

static inline register_set frame_sp_and_pc(const struct architecture *architecture) {
  return register_bit(architecture->stack_pointer) | register_bit(architecture->program_counter);
}

/* One of which nothing else is known. */
static inline struct frame frame_at(const struct program *program, uint64_t sp, uint64_t pc) {
  struct frame frame = {.registers.known = frame_sp_and_pc(program->architecture)};
  frame.registers.values[program->architecture->stack_pointer] = sp;
  frame.registers.values[program->architecture->program_counter] = pc;
  return frame;
}

static inline uint64_t frame_pc(const struct program *program, const struct frame *frame) {
  return frame->registers.values[program->architecture->program_counter];
}

static inline uint64_t frame_sp(const struct program *program, const struct frame *frame) {
  return frame->registers.values[program->architecture->stack_pointer];
}

/* Returns an address inside its current instruction. A return address is just past the call. */
static inline uint64_t frame_instruction(const struct program *program, const struct frame *frame) {
  return frame->was_interrupted ? frame_pc(program, frame) : frame_pc(program, frame) - 1;
}
