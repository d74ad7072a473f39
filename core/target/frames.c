#include "target/frames.h"

#include "base/numbers.h"
#include "base/text.h"
#include "target/host.h"
#include "target/memory.h"
#include "target/modules.h"
#include "target/rtti.h"

#include <inttypes.h>
#include <string.h>

enum { RED_ZONE = 128, FRAME_BYTES_LIMIT = 1 << 20, STEPS_TRIED = 32, PAGE_FAULT = 14 };

const char *const REGISTER_NAMES[REGISTER_COUNT] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi",
                                                    "rbp", "rsp", "r8",  "r9",  "r10", "r11",
                                                    "r12", "r13", "r14", "r15", "rip"};

/* Of the module whose code has `pc`; empty if there is none. */
static struct code_info code_at(struct target *target, uint64_t pc) {
  struct module *module = modules_before(target, pc);
  struct code_info code = module ? symbols_code(target, module) : (struct code_info){0};
  error_clear(&target->error);
  return pc >= code.range.start && pc < code.range.end ? code : (struct code_info){0};
}

static bool read_code(struct target *target, uint64_t address, unsigned char *bytes, size_t size) {
  bool is_read =
      code_at(target, address).range.end && memory_read_constant(target, address, bytes, size);
  return !error_clear(&target->error) && is_read;
}

/* A signal handler returns to `mov $15, %rax; syscall`, with the registers on top of the stack. */
static bool ends_handler(struct target *target, uint64_t pc) {
  static const unsigned char SIGRETURN[] = {0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05};
  unsigned char code[sizeof SIGRETURN];
  return read_code(target, pc, code, sizeof code) && memcmp(code, SIGRETURN, sizeof code) == 0;
}

/* Whether a direct call, or an indirect one of any length, ends there. */
static bool is_return_address(struct target *target, uint64_t pc) {
  unsigned char code[7];
  if (!read_code(target, pc - sizeof code, code, sizeof code))
    return false;
  for (size_t at = 0; at + 1 < sizeof code; at++)
    if (code[at] == 0xff && (code[at + 1] & 0x38) == 0x10)
      return true;
  return code[sizeof code - 5] == 0xe8 || ends_handler(target, pc);
}

static uint64_t place_of(const struct frame *frame) {
  return frame->registers.values[RIP] - !frame->was_interrupted;
}

static bool ask_host(struct target *target, int level, const struct frame *inner,
                     struct frame *frame) {
  struct tl_call call;
  struct tl_frame given = {0};
  if (!HOST_CALL(target, &call, describe_frame, (uint32_t)level, &given))
    return false;
  *frame = (struct frame){{.values = {[RSP] = given.sp, [RIP] = given.pc}, 1U << RSP | 1U << RIP},
                          .was_interrupted =
                              !inner || ends_handler(target, inner->registers.values[RIP])};
  /* An inlined function shares its caller's place. */
  frame->was_interrupted |=
      inner && inner->was_interrupted && given.sp == inner->registers.values[RSP];
  if (!frame->was_interrupted &&
      (given.sp < inner->registers.values[RSP] || !code_at(target, given.pc).range.end))
    return false;
  given.function[sizeof given.function - 1] = '\0';
  frame->function = *given.function ? string_printable(&target->arena, given.function) : NULL;
  for (int i = 0; i < RIP; i++)
    if (i != RSP && (frame->was_interrupted || CALLEE_SAVED >> i & 1) &&
        HOST_CALL(target, &call, read_register, (uint32_t)level, REGISTER_NAMES[i],
                  &frame->registers.values[i]))
      frame->registers.known |= 1U << i;
  return true;
}

/* The start of an x86-64 ucontext_t, which this machine's own need not be. */
struct signal_context {
  uint64_t flags_link_and_stack[5], registers[REGISTER_COUNT], flags, segments, error, trap, mask,
      fault;
};

static bool read_context(struct target *target, const struct frame *frame,
                         struct signal_context *context) {
  memory_read(target, frame->registers.values[RSP], context, sizeof *context);
  return !error_clear(&target->error);
}

static enum unwound step(struct target *target, struct frame *frame) {
  static const int SAVED[REGISTER_COUNT] = {8,   9,   10,  11,  12,  13,  14,  15, RDI,
                                            RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP};
  uint64_t pc = place_of(frame);
  struct signal_context context;
  frame->was_interrupted = ends_handler(target, frame->registers.values[RIP]);
  if (!frame->was_interrupted)
    return unwind_step(target, code_at(target, pc).unwind_index, pc, &frame->registers);
  if (!read_context(target, frame, &context))
    return NOT_UNWOUND;
  for (int i = 0; i < REGISTER_COUNT; i++)
    frame->registers.values[SAVED[i]] = context.registers[i];
  frame->registers.known = ALL_REGISTERS;
  return UNWOUND;
}

static bool is_sound(struct target *target, const struct frame *frame) {
  return frame->was_interrupted || is_return_address(target, frame->registers.values[RIP]);
}

/* A return address that an earlier call left behind leads to one that has been overwritten. */
static bool leads_on(struct target *target, struct frame frame) {
  struct mark mark = target_mark(target);
  bool is_good = is_sound(target, &frame);
  for (int i = 0; is_good && i < STEPS_TRIED && step(target, &frame) == UNWOUND; i++)
    is_good = is_sound(target, &frame);
  target_release(target, mark);
  return is_good;
}

/* The words that the frame could own, if no other lay above it. */
static struct address_range reach_of(const struct regions *regions, const struct frame *frame,
                                     uint64_t below) {
  uint64_t sp = frame->registers.values[RSP] & ~UINT64_C(7);
  /* After an overflow, the pointer is just below the stack. */
  const struct address_range *stack = regions_find(regions, sp);
  stack = stack ? stack : regions_find(regions, sp + PAGE_BYTES);
  return stack ? (struct address_range){MAX(stack->start, sp - below),
                                        MIN(stack->end, sp + FRAME_BYTES_LIMIT)}
               : (struct address_range){0};
}

static enum unwound find_caller(struct target *target, const struct regions *regions,
                                const struct frame *inner, struct frame *frame) {
  *frame = *inner;
  frame->function = NULL;
  enum unwound result = step(target, frame);
  if (result == UNWOUND_TO_THE_END || (result == UNWOUND && is_sound(target, frame)))
    return result;
  struct address_range reach = reach_of(regions, inner, 0);
  for (uint64_t word, slot = reach.start;
       slot < reach.end && memory_read(target, slot, &word, sizeof word) &&
       target_keep_going(target, "unwinding", 0);
       slot += sizeof word) {
    *frame = (struct frame){
        {.values = {[RSP] = slot + sizeof word, [RIP] = word}, 1U << RSP | 1U << RIP},
        .is_guess = true};
    if (leads_on(target, *frame))
      return UNWOUND;
  }
  error_clear(&target->error);
  return NOT_UNWOUND;
}

static void divide_stack(struct target *target, const struct regions *regions,
                         struct frames *frames, bool is_whole) {
  for (struct frame *frame = frames->items; frame < frames->items + frames->count; frame++) {
    struct signal_context context;
    bool is_last = frame + 1 == frames->items + frames->count;
    if (!is_last && frame[1].registers.values[RSP] == frame->registers.values[RSP])
      frame->registers.known =
          1U << RSP | 1U << RIP; /* it is inlined, so the rest are its caller's */
    else if (ends_handler(target, frame->registers.values[RIP])) {
      if (read_context(target, frame, &context) && context.trap == PAGE_FAULT)
        frames->fault = context.fault;
    } else if (!is_last || !is_whole) {
      frame->slots = reach_of(regions, frame, frame->was_interrupted ? RED_ZONE : 0);
      frame->slots.end =
          MIN(frame->slots.end, is_last ? UINT64_MAX : frame[1].registers.values[RSP]);
    }
  }
}

struct frames frames_list(struct target *target, const struct regions *regions) {
  struct frames frames = {.items = ARENA_NEW(&target->arena, struct frame, FRAME_LIMIT)};
  struct frame *next = frames.items;
  while (frames.count < FRAME_LIMIT &&
         ask_host(target, frames.count, frames.count ? next - 1 : NULL, next))
    frames.count++, next++;
  if (frames.count == 0 || frames.items->registers.known != ALL_REGISTERS)
    error_set(&target->error, ERROR_REFUSED, "the thread's x86-64 registers cannot be read");
  enum unwound last = UNWOUND;
  while (frames.count < FRAME_LIMIT && target_ok(target) &&
         (last = find_caller(target, regions, next - 1, next)) == UNWOUND)
    frames.count++, next++;
  divide_stack(target, regions, &frames, last == UNWOUND_TO_THE_END);
  return frames;
}

static const char *name_of(struct target *target, const struct module *module,
                           const struct symbol *symbols, size_t count, const struct frame *frame) {
  for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++)
    if (place_of(frame) - symbol->address < symbol->size) {
      const char *plain = string_starts_with(symbol->name, "_Z")
                              ? rtti_demangle(&target->arena, symbol->name)
                              : NULL;
      return string_printable(&target->results, plain ? plain : symbol->name);
    }
  return arena_format(&target->results, "%s+0x%" PRIx64,
                      string_printable(&target->arena, basename(module->path)),
                      frame->registers.values[RIP] - module->base);
}

void frames_name(struct target *target, struct frames *frames) {
  const struct frame *end = frames->items + frames->count;
  for (struct frame *frame = frames->items; frame < end; frame++) {
    if (frame->function)
      continue;
    struct code_info code = code_at(target, place_of(frame));
    if (!code.range.end) {
      frame->function = arena_format(&target->results, "0x%" PRIx64, frame->registers.values[RIP]);
      continue;
    }
    /* A library's symbols are read once, for all of its frames. */
    struct mark mark = target_mark(target);
    struct module *module = modules_before(target, place_of(frame));
    size_t count;
    const struct symbol *symbols = symbols_list(target, module, &count);
    error_clear(&target->error);
    for (struct frame *other = frame; other < end; other++)
      if (!other->function && place_of(other) >= code.range.start &&
          place_of(other) < code.range.end)
        other->function = name_of(target, module, symbols, count, other);
    target_release(target, mark);
  }
}
