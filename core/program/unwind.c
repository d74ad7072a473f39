#include "program/unwind.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/memory.h"

#include <dwarf.h>
#include <string.h>

enum { RECORD_LIMIT = 1 << 16, STATE_LIMIT = 8 };

/* Past its end it gives zeros. */
struct cursor {
  const unsigned char *at, *end;
};

/* Where the caller's value of a register is. */
struct rule {
  enum { UNCHANGED, SAVED, LOST } kind;
  uint64_t offset; /* of a saved one, from the caller's stack pointer */
};

/* Stands for every register that we do not follow, and for a base that is an expression. */
enum { OTHER_REGISTER = REGISTER_LIMIT };

struct rules {
  uint64_t base_register, base_offset; /* their sum is the caller's stack pointer */
  struct rule registers[OTHER_REGISTER + 1];
};

/* A record is a list of instructions, which change the rules as they advance through a function. */
struct interpreter {
  uint64_t location, pc; /* it runs until the first has passed the second */
  uint64_t code_factor, data_factor, return_register;
  struct rules rules, initial, remembered[STATE_LIMIT];
  int remembered_count;
};

static uint64_t take(struct cursor *cursor, size_t size) {
  uint64_t value = 0;
  size = MIN(size, (size_t)(cursor->end - cursor->at));
  memcpy(&value, cursor->at, MIN(size, sizeof value));
  cursor->at += size;
  return value;
}

static uint64_t take_leb128(struct cursor *cursor, bool is_signed) {
  enum { MORE_FOLLOW = 0x80, PAYLOAD = 0x7f };
  uint64_t value = 0;
  uint64_t byte = MORE_FOLLOW;
  unsigned shift = 0;
  for (; (byte & MORE_FOLLOW) && shift < 64; shift += 7) {
    byte = take(cursor, 1);
    value |= (byte & PAYLOAD) << shift;
  }
  return is_signed && shift < 64 ? (uint64_t)sign_extend(value, shift) : value;
}

static uint64_t take_unsigned(struct cursor *cursor) {
  return take_leb128(cursor, false);
}

static uint64_t take_signed(struct cursor *cursor) {
  return take_leb128(cursor, true);
}

static void skip_block(struct cursor *cursor) {
  take(cursor, take_unsigned(cursor));
}

/* Runs an instruction that is about one register. False if the return address becomes unknown. */
static bool set_rule(struct interpreter *interpreter, struct cursor *cursor, uint64_t code,
                     uint64_t number) {
  size_t slot = MIN(number, OTHER_REGISTER);
  struct rule *rule = &interpreter->rules.registers[slot];
  switch (code) {
  case DW_CFA_offset:
  case DW_CFA_offset_extended:
    *rule = (struct rule){SAVED, take_unsigned(cursor) * interpreter->data_factor};
    return true;
  case DW_CFA_offset_extended_sf:
    *rule = (struct rule){SAVED, take_signed(cursor) * interpreter->data_factor};
    return true;
  case DW_CFA_restore:
  case DW_CFA_restore_extended:
    *rule = interpreter->initial.registers[slot];
    return true;
  case DW_CFA_same_value:
    rule->kind = UNCHANGED;
    return true;
  case DW_CFA_undefined:
    rule->kind = LOST;
    return true;
  case DW_CFA_register:
    take_unsigned(cursor);
    rule->kind = LOST;
    return number != interpreter->return_register;
  default: /* DW_CFA_expression */
    skip_block(cursor);
    rule->kind = LOST;
    return number != interpreter->return_register;
  }
}

static bool advance(struct interpreter *interpreter, uint64_t distance) {
  interpreter->location += distance * interpreter->code_factor;
  return true;
}

/* False for an instruction that is not understood. */
static bool execute(struct interpreter *interpreter, struct cursor *cursor) {
  enum { PACKED_CODE = 0xc0, PACKED_OPERAND = 0x3f };
  struct rules *rules = &interpreter->rules;
  uint64_t code = take(cursor, 1);
  /* The three commonest instructions share a byte with their operand. */
  if ((code & PACKED_CODE) == DW_CFA_advance_loc)
    return advance(interpreter, code & PACKED_OPERAND);
  if (code & PACKED_CODE)
    return set_rule(interpreter, cursor, code & PACKED_CODE, code & PACKED_OPERAND);

  switch (code) {
  case DW_CFA_nop:
    return true;
  case DW_CFA_advance_loc1:
    return advance(interpreter, take(cursor, 1));
  case DW_CFA_advance_loc2:
    return advance(interpreter, take(cursor, 2));
  case DW_CFA_advance_loc4:
    return advance(interpreter, take(cursor, 4));
  case DW_CFA_offset_extended:
  case DW_CFA_offset_extended_sf:
  case DW_CFA_restore_extended:
  case DW_CFA_undefined:
  case DW_CFA_same_value:
  case DW_CFA_register:
  case DW_CFA_expression:
    return set_rule(interpreter, cursor, code, take_unsigned(cursor));
  case DW_CFA_def_cfa:
    rules->base_register = take_unsigned(cursor);
    rules->base_offset = take_unsigned(cursor);
    return true;
  case DW_CFA_def_cfa_register:
    rules->base_register = take_unsigned(cursor);
    return true;
  case DW_CFA_def_cfa_offset:
    rules->base_offset = take_unsigned(cursor);
    return true;
  case DW_CFA_def_cfa_expression:
    skip_block(cursor);
    rules->base_register = OTHER_REGISTER;
    return true;
  case DW_CFA_remember_state:
    if (interpreter->remembered_count == STATE_LIMIT)
      return false;
    interpreter->remembered[interpreter->remembered_count++] = *rules;
    return true;
  case DW_CFA_restore_state:
    if (interpreter->remembered_count == 0)
      return false;
    *rules = interpreter->remembered[--interpreter->remembered_count];
    return true;
  case DW_CFA_GNU_args_size:
    take_unsigned(cursor);
    return true;
  default:
    return false;
  }
}

static bool run_instructions(struct interpreter *interpreter, struct cursor *cursor) {
  skip_block(cursor); /* the augmentation's data */
  while (cursor->at < cursor->end && interpreter->location <= interpreter->pc)
    if (!execute(interpreter, cursor))
      return false;
  return true;
}

static uint64_t read_int32(struct program *program, uint64_t address) {
  int32_t number;
  memory_read_constant(program, address, &number, sizeof number);
  return (uint64_t)(int64_t)number;
}

/* What follows the record's length. It is empty if that is over the limit. */
static struct cursor read_record(struct program *program, uint64_t address) {
  uint64_t length = read_int32(program, address);
  if (length > RECORD_LIMIT)
    length = 0;
  unsigned char *bytes = arena_alloc(program->request->arena, length, 1);
  memory_read_constant(program, address + sizeof(int32_t), bytes, length);
  return (struct cursor){bytes, bytes + length};
}

/* The index is a sorted table of (function, record), each relative to the index. Every linker
 * encodes it in this one way. Returns the last record whose function starts by `pc`, or 0. */
static uint64_t find_record(struct program *program, uint64_t index, uint64_t pc,
                            uint64_t *function) {
  enum { VERSION_AND_ENCODINGS = 0x3b031b01, COUNT_AT = 8, TABLE_AT = 12, ENTRY_BYTES = 8 };
  uint64_t low = 0;
  uint64_t high = (uint32_t)read_int32(program, index + COUNT_AT);
  if (read_int32(program, index) != VERSION_AND_ENCODINGS || high == 0)
    return 0;
  while (high - low > 1) {
    uint64_t middle = (low + high) / 2;
    if (index + read_int32(program, index + TABLE_AT + middle * ENTRY_BYTES) <= pc)
      low = middle;
    else
      high = middle;
  }
  uint64_t entry = index + TABLE_AT + low * ENTRY_BYTES;
  *function = index + read_int32(program, entry);
  return index + read_int32(program, entry + sizeof(int32_t));
}

/* Many functions share one common record, which sets the rules that they start with. */
static bool run_common_record(struct interpreter *interpreter, struct cursor common) {
  take(&common, sizeof(int32_t) + 1); /* its tag and version */
  if (take(&common, 1) != 'z')
    return false;
  while (take(&common, 1) != '\0') /* the rest of the augmentation's name */
    continue;
  interpreter->code_factor = take_unsigned(&common);
  interpreter->data_factor = take_signed(&common);
  if (take(&common, 1) != interpreter->return_register || !run_instructions(interpreter, &common))
    return false;
  interpreter->initial = interpreter->rules;
  return true;
}

static bool find_rules(struct program *program, uint64_t index, struct interpreter *interpreter) {
  uint64_t record = find_record(program, index, interpreter->pc, &interpreter->location);
  if (!record)
    return false;
  /* Each of the first two fields is relative to its own address. */
  struct cursor own = read_record(program, record);
  uint64_t common = record + sizeof(int32_t) - take(&own, sizeof(int32_t));
  uint64_t function =
      record + 2 * sizeof(int32_t) + (uint64_t)sign_extend(take(&own, sizeof(int32_t)), 32);
  uint64_t function_size = take(&own, sizeof(int32_t));
  if (function != interpreter->location || interpreter->pc - function >= function_size)
    return false;
  return run_common_record(interpreter, read_record(program, common)) &&
         run_instructions(interpreter, &own);
}

static enum unwound apply_rules(struct program *program, const struct rules *rules,
                                struct registers *registers) {
  const struct architecture *architecture = program->architecture;
  if (rules->registers[architecture->program_counter].kind == LOST)
    return UNWOUND_TO_THE_END;
  if (rules->base_register >= OTHER_REGISTER ||
      !(registers->known & register_bit((int)rules->base_register)))
    return NOT_UNWOUND;
  uint64_t base = registers->values[rules->base_register] + rules->base_offset;
  struct registers caller = *registers;
  caller.known &= architecture->callee_saved;
  for (int i = 0; i < architecture->register_count; i++) {
    if (rules->registers[i].kind == SAVED) {
      caller.values[i] = memory_word(program, base + rules->registers[i].offset);
      caller.known |= register_bit(i);
    } else if (rules->registers[i].kind == LOST) {
      caller.known &= ~register_bit(i);
    }
  }
  caller.values[architecture->stack_pointer] = base;
  caller.known |= register_bit(architecture->stack_pointer);
  bool knows_where_to_return = caller.known & register_bit(architecture->program_counter);
  bool goes_up_the_stack = base > registers->values[architecture->stack_pointer];
  if (!request_ok(program->request) || !knows_where_to_return || !goes_up_the_stack)
    return NOT_UNWOUND;
  *registers = caller;
  return UNWOUND;
}

enum unwound unwind_step(struct program *program, uint64_t index, uint64_t pc,
                         struct registers *registers) {
  if (!index)
    return NOT_UNWOUND;
  struct request *request = program->request;
  WITH_SCRATCH(request);
  struct interpreter interpreter = {
      .pc = pc, .return_register = (uint64_t)program->architecture->program_counter};
  struct attempt attempt = attempt_begin(program->request);
  enum unwound outcome = NOT_UNWOUND;
  if (find_rules(program, index, &interpreter))
    outcome = apply_rules(program, &interpreter.rules, registers);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? outcome : NOT_UNWOUND;
}
