#include "program/unwind.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/dwarf_expression.h"
#include "program/memory.h"

#include <dwarf.h>

enum { RECORD_LIMIT = 1 << 16, STATE_LIMIT = 8 };

/* How to find the caller's value of a register. */
struct rule {
  enum {
    UNCHANGED,
    LOST,
    SAVED_AT_OFFSET, /* from the frame's base */
    IS_OFFSET,
    SAVED_AT_EXPRESSION,
    IS_EXPRESSION,
    IN_REGISTER,
  } kind;
  uint64_t operand; /* the offset, or the other register */
  struct cursor expression;
};

/* Stands for every register that we do not follow. */
enum { OTHER_REGISTER = REGISTER_LIMIT };

/* A frame's base is what the stack pointer was before the call. DWARF calls it the CFA. */
struct rules {
  uint64_t base_register, base_offset; /* their sum is the base */
  struct cursor base_expression;       /* gives the base instead, unless `at` is null */
  struct rule registers[OTHER_REGISTER + 1];
};

/* A record is a list of instructions, which change the rules as they advance through a function. */
struct interpreter {
  uint64_t location, pc; /* it runs until the first has passed the second */
  uint64_t code_factor, data_factor, return_register;
  struct rules rules, initial, remembered[STATE_LIMIT];
  int remembered_count;
};

/* Runs an instruction that is about one register. */
static bool set_rule(struct interpreter *interpreter, struct cursor *cursor, uint64_t code,
                     uint64_t number) {
  size_t slot = MIN(number, OTHER_REGISTER);
  uint64_t factor = interpreter->data_factor;
  struct rule *rule = &interpreter->rules.registers[slot];
  switch (code) {
  case DW_CFA_offset:
  case DW_CFA_offset_extended:
    *rule =
        (struct rule){.kind = SAVED_AT_OFFSET, .operand = cursor_take_unsigned(cursor) * factor};
    break;
  case DW_CFA_offset_extended_sf:
    *rule = (struct rule){.kind = SAVED_AT_OFFSET, .operand = cursor_take_signed(cursor) * factor};
    break;
  case DW_CFA_val_offset:
    *rule = (struct rule){.kind = IS_OFFSET, .operand = cursor_take_unsigned(cursor) * factor};
    break;
  case DW_CFA_val_offset_sf:
    *rule = (struct rule){.kind = IS_OFFSET, .operand = cursor_take_signed(cursor) * factor};
    break;
  case DW_CFA_register:
    *rule = (struct rule){.kind = IN_REGISTER, .operand = cursor_take_unsigned(cursor)};
    break;
  case DW_CFA_expression:
    *rule = (struct rule){.kind = SAVED_AT_EXPRESSION, .expression = cursor_take_block(cursor)};
    break;
  case DW_CFA_val_expression:
    *rule = (struct rule){.kind = IS_EXPRESSION, .expression = cursor_take_block(cursor)};
    break;
  case DW_CFA_same_value:
    rule->kind = UNCHANGED;
    break;
  case DW_CFA_undefined:
    rule->kind = LOST;
    break;
  default: /* DW_CFA_restore and DW_CFA_restore_extended */
    *rule = interpreter->initial.registers[slot];
  }
  return true;
}

static bool set_base(struct rules *rules, uint64_t number, uint64_t offset) {
  rules->base_register = number;
  rules->base_offset = offset;
  rules->base_expression.at = NULL;
  return true;
}

static bool advance(struct interpreter *interpreter, uint64_t distance) {
  interpreter->location += distance * interpreter->code_factor;
  return true;
}

/* False for an instruction that is not understood. */
static bool execute(struct interpreter *interpreter, struct cursor *cursor) {
  enum { PACKED_CODE = 0xc0, PACKED_OPERAND = 0x3f };
  enum { TOGGLE_SIGNING_WITH_PC = 0x2c, TOGGLE_SIGNING = 0x2d }; /* aarch64's own */
  struct rules *rules = &interpreter->rules;
  uint64_t code = cursor_take(cursor, 1);
  /* The three commonest instructions share a byte with their operand. */
  if ((code & PACKED_CODE) == DW_CFA_advance_loc)
    return advance(interpreter, code & PACKED_OPERAND);
  if (code & PACKED_CODE)
    return set_rule(interpreter, cursor, code & PACKED_CODE, code & PACKED_OPERAND);

  switch (code) {
  case DW_CFA_nop:
  case TOGGLE_SIGNING: /* a signature is taken off whether or not there is one */
  case TOGGLE_SIGNING_WITH_PC:
    return true;
  case DW_CFA_advance_loc1:
    return advance(interpreter, cursor_take(cursor, 1));
  case DW_CFA_advance_loc2:
    return advance(interpreter, cursor_take(cursor, 2));
  case DW_CFA_advance_loc4:
    return advance(interpreter, cursor_take(cursor, 4));
  case DW_CFA_offset_extended:
  case DW_CFA_offset_extended_sf:
  case DW_CFA_restore_extended:
  case DW_CFA_undefined:
  case DW_CFA_same_value:
  case DW_CFA_register:
  case DW_CFA_val_offset:
  case DW_CFA_val_offset_sf:
  case DW_CFA_expression:
  case DW_CFA_val_expression:
    return set_rule(interpreter, cursor, code, cursor_take_unsigned(cursor));
  case DW_CFA_def_cfa: {
    uint64_t number = cursor_take_unsigned(cursor);
    return set_base(rules, number, cursor_take_unsigned(cursor));
  }
  case DW_CFA_def_cfa_sf: {
    uint64_t number = cursor_take_unsigned(cursor);
    return set_base(rules, number, cursor_take_signed(cursor) * interpreter->data_factor);
  }
  case DW_CFA_def_cfa_register:
    return set_base(rules, cursor_take_unsigned(cursor), rules->base_offset);
  case DW_CFA_def_cfa_offset:
    rules->base_offset = cursor_take_unsigned(cursor);
    return true;
  case DW_CFA_def_cfa_offset_sf:
    rules->base_offset = cursor_take_signed(cursor) * interpreter->data_factor;
    return true;
  case DW_CFA_def_cfa_expression:
    rules->base_expression = cursor_take_block(cursor);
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
    cursor_take_unsigned(cursor);
    return true;
  default:
    return false;
  }
}

static bool run_instructions(struct interpreter *interpreter, struct cursor *cursor) {
  cursor_take_block(cursor); /* the augmentation's data */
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
  cursor_take(&common, sizeof(int32_t) + 1); /* its tag and version */
  if (cursor_take(&common, 1) != 'z')
    return false;
  while (cursor_take(&common, 1) != '\0') /* the rest of the augmentation's name */
    continue;
  interpreter->code_factor = cursor_take_unsigned(&common);
  interpreter->data_factor = cursor_take_signed(&common);
  if (cursor_take(&common, 1) != interpreter->return_register ||
      !run_instructions(interpreter, &common))
    return false;
  interpreter->initial = interpreter->rules;
  return true;
}

/* A function's own record, taken apart. */
struct function_record {
  struct address_range code;
  uint64_t common; /* the address of its common record */
  struct cursor instructions;
};

static bool find_function(struct program *program, uint64_t index, uint64_t pc,
                          struct function_record *found) {
  uint64_t listed_start;
  uint64_t record = find_record(program, index, pc, &listed_start);
  if (!record)
    return false;
  /* Each of the first two fields is relative to its own address. */
  struct cursor own = read_record(program, record);
  found->common = record + sizeof(int32_t) - cursor_take(&own, sizeof(int32_t));
  found->code.start =
      record + 2 * sizeof(int32_t) + (uint64_t)sign_extend(cursor_take(&own, sizeof(int32_t)), 32);
  found->code.end = found->code.start + cursor_take(&own, sizeof(int32_t));
  found->instructions = own;
  return found->code.start == listed_start && range_contains(found->code, pc);
}

static bool find_rules(struct program *program, uint64_t index, struct interpreter *interpreter) {
  struct function_record function;
  if (!find_function(program, index, interpreter->pc, &function))
    return false;
  interpreter->location = function.code.start;
  interpreter->return_register = (uint64_t)program->architecture->return_column;
  return run_common_record(interpreter, read_record(program, function.common)) &&
         run_instructions(interpreter, &function.instructions);
}

struct address_range unwind_function_around(struct program *program, uint64_t index, uint64_t pc) {
  WITH_SCRATCH(program->request);
  struct function_record function;
  struct attempt attempt = attempt_begin(program->request);
  bool is_found = index && find_function(program, index, pc, &function);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_found ? function.code
                                                              : (struct address_range){0};
}

static bool find_register(const struct registers *registers, uint64_t number, uint64_t *value) {
  if (number >= OTHER_REGISTER || !(registers->known & register_bit((int)number)))
    return false;
  *value = registers->values[number];
  return true;
}

static bool find_base(struct program *program, const struct rules *rules,
                      const struct registers *registers, uint64_t *base) {
  if (rules->base_expression.at)
    return dwarf_expression_run(program, rules->base_expression, registers, NULL, base);
  if (!find_register(registers, rules->base_register, base))
    return false;
  *base += rules->base_offset;
  return true;
}

/* Returns whether the caller's value is known. The rule must not be UNCHANGED. */
static bool follow_rule(struct program *program, const struct rule *rule,
                        const struct registers *registers, uint64_t base, uint64_t *value) {
  switch (rule->kind) {
  case SAVED_AT_OFFSET:
    *value = memory_word(program, base + rule->operand);
    return true;
  case IS_OFFSET:
    *value = base + rule->operand;
    return true;
  case SAVED_AT_EXPRESSION:
    if (!dwarf_expression_run(program, rule->expression, registers, &base, value))
      return false;
    *value = memory_word(program, *value);
    return true;
  case IS_EXPRESSION:
    return dwarf_expression_run(program, rule->expression, registers, &base, value);
  case IN_REGISTER:
    return find_register(registers, rule->operand, value);
  default:
    return false;
  }
}

static enum unwound apply_rules(struct program *program, const struct rules *rules,
                                struct registers *registers) {
  const struct architecture *architecture = program->architecture;
  if (rules->registers[architecture->return_column].kind == LOST)
    return UNWOUND_TO_THE_END;
  uint64_t base;
  if (!find_base(program, rules, registers, &base))
    return NOT_UNWOUND;
  struct registers caller = *registers;
  bool is_in_link_register = architecture_has_link_register(architecture) &&
                             rules->registers[architecture->return_column].kind == UNCHANGED;
  caller.known &= architecture->callee_saved |
                  (is_in_link_register ? register_bit(architecture->return_column) : 0);
  for (int i = 0; i < architecture->register_count; i++) {
    if (rules->registers[i].kind == UNCHANGED)
      continue;
    if (follow_rule(program, &rules->registers[i], registers, base, &caller.values[i]))
      caller.known |= register_bit(i);
    else
      caller.known &= ~register_bit(i);
  }
  caller.values[architecture->stack_pointer] = base;
  caller.known |= register_bit(architecture->stack_pointer);
  bool knows_where_to_return = caller.known & register_bit(architecture->return_column);
  /* A function that has not saved its link register may have no frame. Its caller's is not known,
   * so this happens only once. */
  uint64_t sp = registers->values[architecture->stack_pointer];
  bool goes_up_the_stack = base > sp || (base == sp && is_in_link_register);
  if (!request_ok(program->request) || !knows_where_to_return || !goes_up_the_stack)
    return NOT_UNWOUND;
  caller.values[architecture->program_counter] = caller.values[architecture->return_column];
  caller.known &= ~register_bit(architecture->return_column);
  caller.known |= register_bit(architecture->program_counter);
  *registers = caller;
  return UNWOUND;
}

enum unwound unwind_step(struct program *program, uint64_t index, uint64_t pc,
                         struct registers *registers) {
  if (!index)
    return NOT_UNWOUND;
  struct request *request = program->request;
  WITH_SCRATCH(request);
  struct interpreter interpreter = {.pc = pc};
  struct attempt attempt = attempt_begin(program->request);
  enum unwound outcome = NOT_UNWOUND;
  if (find_rules(program, index, &interpreter))
    outcome = apply_rules(program, &interpreter.rules, registers);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? outcome : NOT_UNWOUND;
}

uint64_t unwind_sp_from_record(struct program *program, uint64_t index, uint64_t pc,
                               uint64_t record) {
  const struct architecture *architecture = program->architecture;
  WITH_SCRATCH(program->request);
  struct interpreter interpreter = {.pc = pc};
  struct attempt attempt = attempt_begin(program->request);
  bool has_rules = index && find_rules(program, index, &interpreter);
  const struct rules *rules = &interpreter.rules;
  const struct rule *saved = &rules->registers[architecture->frame_pointer];
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND) || !has_rules || saved->kind != SAVED_AT_OFFSET)
    return 0;
  if (rules->base_expression.at || rules->base_register != (uint64_t)architecture->stack_pointer)
    return record; /* the rules do not need it, and it is no higher than this */
  return record - saved->operand - rules->base_offset;
}
