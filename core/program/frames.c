#include "program/frames.h"

#include "base/attempt.h"
#include "base/host.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/core_file.h"
#include "program/memory.h"
#include "program/modules.h"
#include "program/symbols.h"
#include "program/unwind.h"

enum { FRAME_BYTES_LIMIT = 1 << 20, STEPS_TO_CONFIRM = 32, USUAL_ADDRESS_BITS = 48 };

static register_set sp_and_pc(const struct architecture *architecture) {
  return register_bit(architecture->stack_pointer) | register_bit(architecture->program_counter);
}

static struct frame frame_at(const struct program *program, uint64_t sp, uint64_t pc) {
  struct frame frame = {.registers.known = sp_and_pc(program->architecture)};
  frame.registers.values[program->architecture->stack_pointer] = sp;
  frame.registers.values[program->architecture->program_counter] = pc;
  return frame;
}

/* A return address is just past the call. */
uint64_t frame_instruction(const struct program *program, const struct frame *frame) {
  return frame->was_interrupted ? frame_pc(program, frame) : frame_pc(program, frame) - 1;
}

struct code_info frames_code_around(struct program *program, uint64_t pc) {
  struct attempt attempt = attempt_begin(program->request);
  struct module *module = modules_before(program, pc);
  struct code_info code = module ? symbols_code(program, module) : (struct code_info){0};
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  return range_contains(code.range, pc) ? code : (struct code_info){0};
}

static bool is_code(struct program *program, uint64_t address) {
  return range_contains(frames_code_around(program, address).range, address);
}

uint64_t frames_without_signature(struct program *program, uint64_t return_address) {
  const unsigned *widths = program->architecture->signed_address_widths;
  for (const unsigned *width = widths; width && *width; width++)
    if (is_code(program, low_bits(return_address, *width)))
      return low_bits(return_address, *width);
  return widths ? low_bits(return_address, USUAL_ADDRESS_BITS) : return_address;
}

static bool try_read_code(struct program *program, uint64_t address, unsigned char *bytes,
                          size_t size) {
  struct attempt attempt = attempt_begin(program->request);
  memory_read_constant(program, address, bytes, size);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

/* Whether a signal handler returns to `pc`, with the interrupted registers on top of the stack. */
static bool is_signal_return(struct program *program, uint64_t pc) {
  const struct architecture *architecture = program->architecture;
  unsigned char code[ARCHITECTURE_BYTES_LIMIT];
  return (architecture->signal_return_is_in_vdso || is_code(program, pc)) &&
         try_read_code(program, pc, code, architecture->signal_return_bytes) &&
         architecture->is_signal_return(code);
}

static bool is_code_or_signal_return(struct program *program, uint64_t pc) {
  return is_code(program, pc) || is_signal_return(program, pc);
}

static bool is_return_address(struct program *program, uint64_t pc) {
  const struct architecture *architecture = program->architecture;
  unsigned char code[ARCHITECTURE_BYTES_LIMIT];
  uint64_t call = pc - architecture->call_bytes;
  bool follows_call = is_code(program, call) &&
                      try_read_code(program, call, code, architecture->call_bytes) &&
                      architecture->ends_with_call(code);
  return follows_call || is_signal_return(program, pc);
}

static bool try_read_signal_context(struct program *program, uint64_t sp,
                                    struct registers *registers, uint64_t *fault) {
  unsigned char context[ARCHITECTURE_BYTES_LIMIT];
  struct attempt attempt = attempt_begin(program->request);
  memory_read(program, sp, context, program->architecture->signal_context_bytes);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    return false;
  *registers = program->architecture->unpack_signal_context(context, fault);
  return true;
}

/* A frame that made a call has lost all but the registers that its callee saves. */
static void ask_host_for_registers(struct program *program, int level, struct frame *frame) {
  const struct architecture *architecture = program->architecture;
  register_set wanted = frame->was_interrupted ? architecture_all_registers(architecture)
                                               : architecture->callee_saved;
  wanted &= ~frame->registers.known;
  for (int i = 0; i < architecture->register_count; i++) {
    struct tl_call call;
    if ((wanted & register_bit(i)) &&
        HOST_CALL(&program->host, &program->request->error, &call, read_register, (uint32_t)level,
                  architecture->register_names[i], &frame->registers.values[i]))
      frame->registers.known |= register_bit(i);
  }
}

/* An inlined function shares its caller's stack pointer. Where calls use a link register, so does a
 * function that needs no stack, and its caller is then where that register points. */
static bool is_inlined_into(struct program *program, const struct frame *inner,
                            const struct frame *outer) {
  const struct architecture *architecture = program->architecture;
  if (frame_sp(program, inner) != frame_sp(program, outer))
    return false;
  int link = architecture->return_column;
  if (!architecture_has_link_register(architecture) ||
      !(inner->registers.known & register_bit(link)) ||
      frame_pc(program, inner) == frame_pc(program, outer))
    return true;
  return frames_without_signature(program, inner->registers.values[link]) !=
         frame_pc(program, outer);
}

/* `inner` is the frame before it, or null. False if the debugger has no such frame, or one that
 * cannot be right. */
static bool ask_host_for_frame(struct program *program, int level, const struct frame *inner,
                               struct frame *frame) {
  struct tl_call call;
  struct tl_frame given = {0};
  if (!HOST_CALL(&program->host, &program->request->error, &call, describe_frame, (uint32_t)level,
                 &given))
    return false;
  *frame = frame_at(program, given.sp, given.pc);
  frame->was_interrupted = true;
  if (inner) {
    *frame = frame_at(program, given.sp, frames_without_signature(program, given.pc));
    frame->was_interrupted = is_signal_return(program, frame_pc(program, inner)) ||
                             (inner->was_interrupted && is_inlined_into(program, inner, frame));
    if (!frame->was_interrupted && (given.sp < frame_sp(program, inner) ||
                                    !is_code_or_signal_return(program, frame_pc(program, frame))))
      return false;
  }
  given.function[sizeof given.function - 1] = '\0';
  if (*given.function)
    frame->function = string_printable(program->request->arena, given.function);
  ask_host_for_registers(program, level, frame);
  return true;
}

/* Turns `frame` into its caller. */
static enum unwound step_out(struct program *program, struct frame *frame) {
  uint64_t instruction = frame_instruction(program, frame);
  frame->was_interrupted = is_signal_return(program, frame_pc(program, frame));
  if (!frame->was_interrupted) {
    uint64_t *pc = &frame->registers.values[program->architecture->program_counter];
    enum unwound outcome =
        unwind_step(program, frames_code_around(program, instruction).unwind_index, instruction,
                    &frame->registers);
    *pc = frames_without_signature(program, *pc);
    return outcome;
  }
  uint64_t fault;
  if (!try_read_signal_context(program, frame_sp(program, frame), &frame->registers, &fault))
    return NOT_UNWOUND;
  return UNWOUND;
}

static bool is_plausible(struct program *program, const struct frame *frame) {
  return frame->was_interrupted || is_return_address(program, frame_pc(program, frame));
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
        !is_code_or_signal_return(program, frame_pc(program, &frame)))
      return false;
  return true;
}

/* The part of the stack that the frame could own, if no other lay above it. It starts `red_zone`
 * bytes below the stack pointer. */
static struct address_range stack_from(const struct program *program, const struct regions *regions,
                                       const struct frame *frame, uint64_t red_zone) {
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
  uint64_t pc = frames_without_signature(program, return_address);
  if (record < frame_sp(program, inner) || record - frame_sp(program, inner) > FRAME_BYTES_LIMIT)
    return false;
  uint64_t index = frames_code_around(program, pc - 1).unwind_index;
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
  struct address_range stack = stack_from(program, regions, inner, 0);
  struct attempt attempt = attempt_begin(program->request);
  bool is_found = is_caller_in_registers(program, inner, caller);
  for (uint64_t slot = stack.start;
       slot < stack.end && !is_found && request_keep_going(program->request, "unwinding", 0);
       slot += sizeof slot)
    is_found = is_caller_in_slot(program, inner, slot, caller);
  caller->is_guess = true;
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_found;
}

static enum unwound find_caller(struct program *program, const struct regions *regions,
                                const struct frame *inner, struct frame *caller) {
  *caller = *inner;
  caller->function = NULL;
  enum unwound outcome = step_out(program, caller);
  if (outcome == UNWOUND_TO_THE_END || (outcome == UNWOUND && is_plausible(program, caller)))
    return outcome;
  return guess_caller(program, regions, inner, caller) ? UNWOUND : NOT_UNWOUND;
}

/* Gives each frame its slots, and notes any fault that was being handled. */
static void divide_stack(struct program *program, const struct regions *regions,
                         struct frames *frames, bool reached_the_end) {
  for (int level = 0; level < frames->count; level++) {
    struct frame *frame = &frames->items[level];
    const struct frame *caller = level + 1 < frames->count ? frame + 1 : NULL;
    if (caller && is_inlined_into(program, frame, caller)) {
      /* It is inlined, so the other registers and the slots are its caller's. */
      frame->registers.known = sp_and_pc(program->architecture);
    } else if (is_signal_return(program, frame_pc(program, frame))) {
      struct registers interrupted;
      uint64_t fault;
      if (try_read_signal_context(program, frame_sp(program, frame), &interrupted, &fault) && fault)
        frames->fault = fault;
    } else if (caller || !reached_the_end) {
      uint64_t red_zone = frame->was_interrupted ? program->architecture->red_zone : 0;
      frame->slots = stack_from(program, regions, frame, red_zone);
      if (caller)
        frame->slots.end = MIN(frame->slots.end, frame_sp(program, caller));
    }
  }
}

struct frames frames_list(struct program *program, const struct regions *regions) {
  struct request *request = program->request;
  struct frame *items = ARENA_NEW(request->arena, struct frame, FRAME_LIMIT);
  int count = 0;
  while (count < FRAME_LIMIT &&
         ask_host_for_frame(program, count, count ? &items[count - 1] : NULL, &items[count]))
    count++;
  if (count == 0 || items[0].registers.known != architecture_all_registers(program->architecture)) {
    error_set(&request->error, ERROR_REFUSED, "the thread's %s registers cannot be read",
              program->architecture->name);
    return (struct frames){.items = items};
  }
  enum unwound outcome = UNWOUND;
  while (outcome == UNWOUND && count < FRAME_LIMIT && request_ok(request)) {
    outcome = find_caller(program, regions, &items[count - 1], &items[count]);
    if (outcome == UNWOUND)
      count++;
  }
  struct frames frames = {.items = items, .count = count};
  divide_stack(program, regions, &frames, outcome == UNWOUND_TO_THE_END);
  return frames;
}

struct address_range frames_stack_in_use(struct program *program, const struct regions *regions,
                                         bool past_handlers) {
  struct frame innermost;
  struct frames frames = {.items = &innermost};
  if (past_handlers)
    frames = frames_list(program, regions);
  else if (ask_host_for_frame(program, 0, NULL, &innermost))
    frames.count = 1;
  const struct address_range *stack =
      frames.count ? regions_find(regions, frame_sp(program, &frames.items[frames.count - 1]))
                   : NULL;
  for (int level = 0; stack && level < frames.count; level++)
    if (range_contains(*stack, frame_sp(program, &frames.items[level])))
      return (struct address_range){frame_sp(program, &frames.items[level]), stack->end};
  return (struct address_range){0};
}

struct array frame_words(struct program *program, const struct frame *frame) {
  struct array words = array_create(program->request->arena, sizeof(uint64_t));
  for (int i = 0; i < program->architecture->register_count; i++)
    if (frame->registers.known & register_bit(i))
      array_append(&words, &frame->registers.values[i], 1);
  for (uint64_t slot = frame->slots.start; slot < frame->slots.end; slot += sizeof slot)
    array_append(&words, &(uint64_t){memory_word_or_zero(program, slot)}, 1);
  return words;
}

int frames_level_of(const struct program *program, const struct frames *frames, int from,
                    uint64_t address) {
  for (int level = from; level + 1 < frames->count; level++)
    if (frame_sp(program, &frames->items[level]) <= address &&
        frame_sp(program, &frames->items[level + 1]) > address &&
        !frames->items[level + 1].was_interrupted)
      return level;
  return frames->count;
}

int frames_faulting_level(const struct frames *frames) {
  int level = frames->count - 1;
  while (level > 0 && !frames->items[level].was_interrupted)
    level--;
  return MAX(level, 0);
}

int frames_find_signal(struct program *program) {
  struct tl_call call;
  struct tl_signal signal = {0};
  if (program->core)
    return program->core->signal;
  return HOST_CALL(&program->host, &program->request->error, &call, describe_signal, &signal)
             ? signal.number
             : 0;
}

bool frames_find_fault(struct program *program, const struct regions *regions, uint64_t *fault) {
  struct request *request = program->request;
  struct tl_call call;
  struct tl_signal signal = {0};
  if (program->core && program->core->has_fault) {
    *fault = program->core->fault;
    return true;
  }
  if (!program->core &&
      HOST_CALL(&program->host, &request->error, &call, describe_signal, &signal) &&
      signal_has_fault(signal.number, signal.code)) {
    *fault = signal.address;
    return true;
  }
  /* A handler may have caught the fault. Python's faulthandler then raises a signal of its own,
   * which has no address. */
  *fault = frames_list(program, regions).fault;
  if (*fault)
    return true;
  return request_refuse(request, "%s: give a POINTER",
                        program->core ? "the core records no faulting address"
                                      : "this thread has not stopped at a faulting address");
}
