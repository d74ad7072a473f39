#include "arch/aarch64/aapcs.h"

#include "arch/aarch64/instructions.h"
#include "arch/aarch64/registers.h"
#include "base/numbers.h"

enum { WORD = 8, GENERAL_ARGUMENT_LIMIT = 8 };

/* ---- Arguments */

static struct word_place place_result(struct placing *placing) {
  (void)placing;
  return (struct word_place){IN_GENERAL_REGISTER, RESULT_REGISTER};
}

/* An argument is never split, and one that does not fit uses up the registers of its kind. A struct
 * that mixes floats with anything else goes in general registers. */
static void place_argument(struct placing *placing, struct passed_type type,
                           struct word_place places[PASSED_WORD_LIMIT]) {
  bool is_float = __builtin_popcount(type.float_words) == type.words;
  int *used = is_float ? &placing->float_registers : &placing->general_registers;
  int limit = is_float ? FLOAT_ARGUMENT_LIMIT : GENERAL_ARGUMENT_LIMIT;
  bool fits = *used + type.words <= limit;
  for (int word = 0; word < type.words; word++) {
    if (fits) {
      places[word] =
          (struct word_place){is_float ? IN_FLOAT_REGISTER : IN_GENERAL_REGISTER, *used + word};
    } else {
      places[word] = (struct word_place){ON_STACK, placing->stack_bytes};
      placing->stack_bytes += WORD;
    }
  }
  *used = MIN(*used + type.words, limit);
}

/* ---- Prologues. GDB stops after instructions that move arguments and use their registers again,
 * so the moves are followed. */

enum { NO_ORIGIN = -1, SLOT_LIMIT = 2 * PROLOGUE_BYTES_LIMIT / INSTRUCTION_BYTES };

/* An origin is the register that had a value at the function's first instruction. */
struct tracing {
  int origins[ZERO_REGISTER + 1]; /* of what each register holds now */
  struct {
    int origin;
    int offset; /* from the caller's stack pointer */
  } slots[SLOT_LIMIT];
  int slot_count;
  int grown;
};

static void hold(struct tracing *tracing, int target, int origin) {
  if (target != ZERO_REGISTER)
    tracing->origins[target] = origin;
}

static void note_stored(struct tracing *tracing, int origin, int offset, int bytes) {
  for (int i = 0; i < tracing->slot_count; i++)
    if (tracing->slots[i].offset < offset + bytes && offset < tracing->slots[i].offset + WORD)
      tracing->slots[i].origin = NO_ORIGIN;
  tracing->slots[tracing->slot_count].origin = bytes == WORD ? origin : NO_ORIGIN;
  tracing->slots[tracing->slot_count++].offset = offset;
}

/* A store to anywhere but the function's own frame could change what an argument points to. */
static bool trace_store(struct tracing *tracing, struct instruction store) {
  if (store.source != STACK_POINTER)
    return false;
  int offset = (int)(int64_t)store.number - tracing->grown;
  for (int i = 0; i < store.stored_count; i++)
    note_stored(tracing, store.stores_floats ? NO_ORIGIN : tracing->origins[store.stored[i]],
                offset + i * store.stored_bytes, store.stored_bytes);
  if (store.moves_source)
    tracing->grown = -offset;
  return offset + store.stored_count * store.stored_bytes <= 0;
}

static bool trace_instruction(struct tracing *tracing, struct instruction step) {
  switch (step.kind) {
  case INSTRUCTION_HINT:
    return true;
  case INSTRUCTION_STORE:
    return trace_store(tracing, step);
  case INSTRUCTION_COPY:
    hold(tracing, step.target, tracing->origins[step.source]);
    return true;
  case INSTRUCTION_ADD:
    if (step.target == STACK_POINTER) {
      tracing->grown -= (int)(int64_t)step.number;
      return step.source == STACK_POINTER;
    }
    hold(tracing, step.target, NO_ORIGIN);
    return true;
  case INSTRUCTION_SET:
  case INSTRUCTION_SET_PART:
  case INSTRUCTION_SET_ADDRESS:
  case INSTRUCTION_COMPUTE:
  case INSTRUCTION_LOAD:
    hold(tracing, step.target, NO_ORIGIN);
    return true;
  default:
    return false;
  }
}

static struct word_place find_now(const struct tracing *tracing, int origin) {
  if (tracing->origins[origin] == origin)
    return (struct word_place){IN_GENERAL_REGISTER, origin};
  for (int i = 0; i < STACK_POINTER; i++)
    if (tracing->origins[i] == origin)
      return (struct word_place){IN_GENERAL_REGISTER, i};
  for (int i = 0; i < tracing->slot_count; i++)
    if (tracing->slots[i].origin == origin)
      return (struct word_place){ON_STACK, tracing->slots[i].offset};
  return (struct word_place){.kind = NOWHERE};
}

static bool follow_prologue(const unsigned char *code, size_t size, struct prologue *prologue) {
  struct tracing tracing = {0};
  for (int i = 0; i <= ZERO_REGISTER; i++)
    tracing.origins[i] = i < STACK_POINTER ? i : NO_ORIGIN;
  for (size_t at = 0; at < size; at += INSTRUCTION_BYTES)
    if (!trace_instruction(&tracing,
                           instruction_at((struct machine_code){.bytes = code, .size = size}, at)))
      return false;
  prologue->grown_bytes = tracing.grown;
  for (int i = 0; i < STACK_POINTER; i++)
    prologue->registers[i] = find_now(&tracing, i);
  return tracing.grown >= 0;
}

/* A stub works out its target in x16 and x17, and a debugger may stop part of the way through. */
static bool is_stub_jump(const unsigned char *code) {
  enum { FIRST_SCRATCH = 16, SECOND_SCRATCH = 17 };
  for (size_t at = 0; at < STUB_BYTES; at += INSTRUCTION_BYTES) {
    struct instruction step =
        instruction_at((struct machine_code){.bytes = code, .size = STUB_BYTES}, at);
    if (step.kind == INSTRUCTION_JUMP_THROUGH)
      return step.source == SECOND_SCRATCH;
    bool sets_scratch = step.target == FIRST_SCRATCH || step.target == SECOND_SCRATCH;
    if (step.kind != INSTRUCTION_HINT && !sets_scratch)
      return false;
  }
  return false;
}

const struct convention aapcs_convention = {
    .float_register_names = {"v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7"},
    .return_address = {IN_GENERAL_REGISTER, LINK_REGISTER},
    .most_words_by_value = 2,
    .place_result = place_result,
    .place_argument = place_argument,
    .follow_prologue = follow_prologue,
    .is_stub_jump = is_stub_jump,
};
