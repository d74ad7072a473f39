#include "program/frames.h"

#include "base/host.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/core_file.h"
#include "program/callers.h"
#include "program/code.h"
#include "program/memory.h"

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
  return code_without_signature(program, inner->registers.values[link]) != frame_pc(program, outer);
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
    *frame = frame_at(program, given.sp, code_without_signature(program, given.pc));
    frame->was_interrupted = code_is_signal_return(program, frame_pc(program, inner)) ||
                             (inner->was_interrupted && is_inlined_into(program, inner, frame));
    if (!frame->was_interrupted && (given.sp < frame_sp(program, inner) ||
                                    !code_may_be_returned_to(program, frame_pc(program, frame))))
      return false;
  }
  given.function[sizeof given.function - 1] = '\0';
  if (*given.function)
    frame->function = string_printable(program->request->arena, given.function);
  ask_host_for_registers(program, level, frame);
  return true;
}

/* Gives each frame its slots, and notes any fault that was being handled. */
static void divide_stack(struct program *program, const struct regions *regions,
                         struct frames *frames, bool reached_the_end) {
  for (int level = 0; level < frames->count; level++) {
    struct frame *frame = &frames->items[level];
    const struct frame *caller = level + 1 < frames->count ? frame + 1 : NULL;
    if (caller && is_inlined_into(program, frame, caller)) {
      /* It is inlined, so the other registers and the slots are its caller's. */
      frame->registers.known = frame_sp_and_pc(program->architecture);
    } else if (code_is_signal_return(program, frame_pc(program, frame))) {
      struct registers interrupted;
      uint64_t fault;
      if (callers_read_signal_context(program, frame_sp(program, frame), &interrupted, &fault) &&
          fault)
        frames->fault = fault;
    } else if (caller || !reached_the_end) {
      uint64_t red_zone = frame->was_interrupted ? program->architecture->red_zone : 0;
      frame->slots = callers_stack_from(program, regions, frame, red_zone);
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
    outcome = callers_find(program, regions, &items[count - 1], &items[count]);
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
