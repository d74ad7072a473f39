#include "target/unwind.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <dwarf.h>
#include <string.h>

enum { RECORD_LIMIT = 1 << 16, STATE_LIMIT = 8 };

struct cursor {
  const unsigned char *at, *end;
};

/* Where the caller's registers are, relative to its stack pointer. */
struct rules {
  uint64_t base_register, base_offset;
  struct rule {
    enum { UNCHANGED, SAVED, LOST } kind;
    uint64_t offset;
  } registers[REGISTER_COUNT + 1]; /* the last stands for all the others */
};

struct program {
  uint64_t location, pc, code_factor, data_factor;
  struct rules rules, initial, remembered[STATE_LIMIT];
  int depth;
};

static uint64_t take(struct cursor *cursor, size_t size) {
  uint64_t value = 0;
  size = MIN(size, (size_t)(cursor->end - cursor->at));
  memcpy(&value, cursor->at, MIN(size, sizeof value));
  cursor->at += size;
  return value;
}

static uint64_t take_leb128(struct cursor *cursor, bool is_signed) {
  uint64_t value = 0, byte = 0x80;
  unsigned shift = 0;
  for (; byte & 0x80 && shift < 64; shift += 7)
    value |= ((byte = take(cursor, 1)) & 0x7f) << shift;
  return is_signed && shift < 64 ? (uint64_t)sign_extend(value, shift) : value;
}

/* False for an instruction that is not understood. */
static bool execute(struct program *program, struct cursor *cursor) {
  struct rules *rules = &program->rules;
  uint64_t code = take(cursor, 1), operand = code & 0x3f;
  code = code > 0x3f ? code & 0xc0 : code;
  if ((code >= DW_CFA_offset_extended && code <= DW_CFA_register) || code == DW_CFA_expression ||
      code == DW_CFA_offset_extended_sf)
    operand = take_leb128(cursor, false);
  struct rule *rule = &rules->registers[MIN(operand, REGISTER_COUNT)];
  switch (code) {
  case DW_CFA_advance_loc1:
  case DW_CFA_advance_loc2:
  case DW_CFA_advance_loc4:
    operand = take(cursor, (size_t)1 << (code - DW_CFA_advance_loc1));
    /* fall through */
  case DW_CFA_advance_loc:
    program->location += operand * program->code_factor;
    return true;
  case DW_CFA_offset:
  case DW_CFA_offset_extended:
  case DW_CFA_offset_extended_sf:
    *rule = (struct rule){SAVED, take_leb128(cursor, code == DW_CFA_offset_extended_sf) *
                                     program->data_factor};
    return true;
  case DW_CFA_restore:
  case DW_CFA_restore_extended:
    *rule = program->initial.registers[rule - rules->registers];
    return true;
  case DW_CFA_register:
  case DW_CFA_expression: {
    uint64_t number = take_leb128(cursor, false);
    take(cursor, code == DW_CFA_expression ? number : 0);
    rule->kind = LOST;
    return operand != RIP;
  }
  case DW_CFA_undefined:
  case DW_CFA_same_value:
    rule->kind = code == DW_CFA_undefined ? LOST : UNCHANGED;
    return true;
  case DW_CFA_def_cfa:
  case DW_CFA_def_cfa_register:
  case DW_CFA_def_cfa_offset:
    if (code != DW_CFA_def_cfa_offset)
      rules->base_register = take_leb128(cursor, false);
    if (code != DW_CFA_def_cfa_register)
      rules->base_offset = take_leb128(cursor, false);
    return true;
  case DW_CFA_def_cfa_expression:
    take(cursor, take_leb128(cursor, false));
    rules->base_register = REGISTER_COUNT;
    return true;
  case DW_CFA_remember_state:
    if (program->depth < STATE_LIMIT)
      program->remembered[program->depth] = *rules;
    return program->depth++ < STATE_LIMIT;
  case DW_CFA_restore_state:
    if (program->depth > 0)
      *rules = program->remembered[program->depth - 1];
    return program->depth-- > 0;
  case DW_CFA_GNU_args_size:
    take_leb128(cursor, false);
    return true;
  default:
    return code == DW_CFA_nop;
  }
}

static bool run_program(struct program *program, struct cursor *cursor) {
  take(cursor, take_leb128(cursor, false)); /* the augmentation's data */
  while (cursor->at < cursor->end && program->location <= program->pc)
    if (!execute(program, cursor))
      return false;
  return true;
}

static uint64_t read_signed(struct target *target, uint64_t address) {
  int32_t number;
  memory_read_constant(target, address, &number, sizeof number);
  return (uint64_t)(int64_t)number;
}

static struct cursor read_record(struct target *target, uint64_t address) {
  uint64_t length = read_signed(target, address);
  length = length <= RECORD_LIMIT ? length : 0;
  unsigned char *bytes = arena_alloc(&target->arena, length, 1);
  memory_read_constant(target, address + sizeof(int32_t), bytes, length);
  return (struct cursor){bytes, bytes + length};
}

/* The index is a sorted table of (function, record). Every linker encodes it in this one way. */
static uint64_t find_record(struct target *target, uint64_t index, uint64_t pc,
                            uint64_t *function) {
  enum { ENCODINGS = 0x3b031b01, COUNT_AT = 8, TABLE_AT = 12, ENTRY = 8 };
  uint64_t low = 0, high = (uint32_t)read_signed(target, index + COUNT_AT);
  if (read_signed(target, index) != ENCODINGS || high == 0)
    return 0;
  while (high - low > 1) {
    uint64_t middle = (low + high) / 2;
    *(index + read_signed(target, index + TABLE_AT + middle * ENTRY) <= pc ? &low : &high) = middle;
  }
  *function = index + read_signed(target, index + TABLE_AT + low * ENTRY);
  return index + read_signed(target, index + TABLE_AT + low * ENTRY + sizeof(int32_t));
}

static bool find_rules(struct target *target, uint64_t index, struct program *program) {
  uint64_t record = find_record(target, index, program->pc, &program->location);
  if (!record)
    return false;
  struct cursor own = read_record(target, record);
  struct cursor common =
      read_record(target, record + sizeof(int32_t) - take(&own, sizeof(int32_t)));
  uint64_t start =
      record + 2 * sizeof(int32_t) + (uint64_t)sign_extend(take(&own, sizeof(int32_t)), 32);
  take(&common, sizeof(int32_t) + 1); /* its tag and version */
  if (start != program->location || program->pc - start >= take(&own, sizeof(int32_t)) ||
      take(&common, 1) != 'z')
    return false;
  while (take(&common, 1) != '\0')
    continue;
  program->code_factor = take_leb128(&common, false);
  program->data_factor = take_leb128(&common, true);
  if (take(&common, 1) != RIP || !run_program(program, &common))
    return false;
  program->initial = program->rules;
  return run_program(program, &own);
}

enum unwound unwind_step(struct target *target, uint64_t index, uint64_t pc,
                         struct registers *registers) {
  struct program program = {.pc = pc};
  const struct rules *rules = &program.rules;
  bool found = index && find_rules(target, index, &program);
  if (error_clear(&target->error) || !found)
    return NOT_UNWOUND;
  if (rules->registers[RIP].kind == LOST)
    return UNWOUND_TO_THE_END;
  if (rules->base_register >= REGISTER_COUNT || !(registers->known >> rules->base_register & 1))
    return NOT_UNWOUND;
  struct registers caller = *registers;
  uint64_t base = registers->values[rules->base_register] + rules->base_offset;
  caller.known &= CALLEE_SAVED;
  for (int i = 0; i < REGISTER_COUNT; i++) {
    if (rules->registers[i].kind == SAVED) {
      caller.values[i] = memory_word(target, base + rules->registers[i].offset);
      caller.known |= 1U << i;
    } else if (rules->registers[i].kind == LOST)
      caller.known &= ~(1U << i);
  }
  caller.values[RSP] = base;
  caller.known |= 1U << RSP;
  if (error_clear(&target->error) || !(caller.known >> RIP & 1) || base <= registers->values[RSP])
    return NOT_UNWOUND;
  *registers = caller;
  return UNWOUND;
}
