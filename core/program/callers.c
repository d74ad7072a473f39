#include "program/callers.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/code.h"
#include "program/memory.h"

enum { FRAME_BYTES_LIMIT = 1 << 20, STEPS_TO_CONFIRM = 32 };

bool callers_read_signal_context(struct program *program, uint64_t sp, struct registers *registers,
                                 uint64_t *fault) {
  unsigned char context[ARCHITECTURE_BYTES_LIMIT];
  struct attempt attempt = attempt_begin(program->request);
  memory_read(program, sp, context, program->architecture->signal_context_bytes);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    return false;
  *registers = program->architecture->unpack_signal_context(context, fault);
  return true;
}

/* Turns `frame` into its caller. */
static enum unwound step_out(struct program *program, struct frame *frame) {
  uint64_t instruction = frame_instruction(program, frame);
  frame->was_interrupted = code_is_signal_return(program, frame_pc(program, frame));
  if (!frame->was_interrupted) {
    uint64_t *pc = &frame->registers.values[program->architecture->program_counter];
    enum unwound outcome = unwind_step(program, code_around(program, instruction).unwind_index,
                                       instruction, &frame->registers);
    *pc = code_without_signature(program, *pc);
    return outcome;
  }
  uint64_t fault;
  if (!callers_read_signal_context(program, frame_sp(program, frame), &frame->registers, &fault))
    return NOT_UNWOUND;
  return UNWOUND;
}

static bool is_plausible(struct program *program, const struct frame *frame) {
  return frame->was_interrupted || code_is_return_address(program, frame_pc(program, frame));
}

/* A stack is full of return addresses that earlier calls left behind. Unwinding from one of those
 * soon meets a slot that has been overwritten. Setting a signal handler leaves the address that
 * handlers return to, so the registers found above that address must point into code. */
static bool has_plausible_callers(struct program *program, struct frame frame) {
  struct request *request = program->request;
  WITH_SCRATCH(request);
  if (!is_plausible(program, &frame))
    return false;
  for (int i = 0; i < STEPS_TO_CONFIRM && step_out(program, &frame) == UNWOUND; i++)
    if (!is_plausible(program, &frame) ||
        !code_may_be_returned_to(program, frame_pc(program, &frame)))
      return false;
  return true;
}

struct address_range callers_stack_from(const struct program *program,
                                        const struct regions *regions, const struct frame *frame,
                                        uint64_t red_zone) {
  uint64_t sp = frame_sp(program, frame) / sizeof sp * sizeof sp;
  const struct address_range *stack = regions_find(regions, sp);
  if (!stack) /* after an overflow, the pointer is just below the stack */
    stack = regions_find(regions, sp + SMALLEST_PAGE_BYTES);
  if (!stack)
    return (struct address_range){0};
  return (struct address_range){MAX(stack->start, sp - red_zone),
                                MIN(stack->end, sp + FRAME_BYTES_LIMIT)};
}

/* Where calls use a link register, a return address does not say where its frame starts. But a
 * function saves it beside its caller's frame pointer, and the caller's tables say how far its own
 * such record is from its stack pointer. */
static bool is_caller_with_record(struct program *program, const struct frame *inner,
                                  uint64_t return_address, uint64_t record, struct frame *caller) {
  int frame_pointer = program->architecture->frame_pointer;
  uint64_t pc = code_without_signature(program, return_address);
  if (record < frame_sp(program, inner) || record - frame_sp(program, inner) > FRAME_BYTES_LIMIT)
    return false;
  uint64_t index = code_around(program, pc - 1).unwind_index;
  *caller = frame_at(program, unwind_sp_from_record(program, index, pc - 1, record), pc);
  caller->registers.values[frame_pointer] = record;
  caller->registers.known |= register_bit(frame_pointer);
  /* Only a function that was interrupted can have no frame, and this must get somewhere. */
  uint64_t lowest = frame_sp(program, inner) + (inner->was_interrupted ? 0 : 1);
  return frame_sp(program, caller) >= lowest && has_plausible_callers(program, *caller);
}

static bool is_caller_in_slot(struct program *program, const struct frame *inner, uint64_t slot,
                              struct frame *caller) {
  uint64_t word = memory_word(program, slot);
  if (architecture_has_link_register(program->architecture))
    return word > slot &&
           is_caller_with_record(program, inner, memory_word(program, slot + sizeof slot), word,
                                 caller);
  *caller = frame_at(program, slot + sizeof slot, word);
  return has_plausible_callers(program, *caller);
}

/* A function that has made no call may have saved nothing. One that has saved a record points to it
 * with its own frame pointer. */
static bool is_caller_in_registers(struct program *program, const struct frame *inner,
                                   struct frame *caller) {
  const struct architecture *architecture = program->architecture;
  const struct registers *registers = &inner->registers;
  if (!architecture_has_link_register(architecture) ||
      !(registers->known & register_bit(architecture->frame_pointer)))
    return false;
  uint64_t record = registers->values[architecture->frame_pointer];
  uint64_t saved_record = memory_word_or_zero(program, record);
  uint64_t saved_link = memory_word_or_zero(program, record + sizeof record);
  uint64_t link = registers->values[architecture->return_column];
  bool is_unsaved =
      (registers->known & register_bit(architecture->return_column)) && link != saved_link;
  return (is_unsaved && is_caller_with_record(program, inner, link, record, caller)) ||
         is_caller_with_record(program, inner, saved_link, saved_record, caller);
}

static bool guess_caller(struct program *program, const struct regions *regions,
                         const struct frame *inner, struct frame *caller) {
  struct address_range stack = callers_stack_from(program, regions, inner, 0);
  struct attempt attempt = attempt_begin(program->request);
  bool is_found = is_caller_in_registers(program, inner, caller);
  for (uint64_t slot = stack.start;
       slot < stack.end && !is_found && request_keep_going(program->request, "unwinding", 0);
       slot += sizeof slot)
    is_found = is_caller_in_slot(program, inner, slot, caller);
  caller->is_guess = true;
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_found;
}

enum unwound callers_find(struct program *program, const struct regions *regions,
                          const struct frame *inner, struct frame *caller) {
  *caller = *inner;
  caller->function = NULL;
  enum unwound outcome = step_out(program, caller);
  if (outcome == UNWOUND_TO_THE_END || (outcome == UNWOUND && is_plausible(program, caller)))
    return outcome;
  return guess_caller(program, regions, inner, caller) ? UNWOUND : NOT_UNWOUND;
}
