#include "program/dwarf_expression.h"

#include "base/numbers.h"
#include "program/memory.h"

#include <dwarf.h>
#include <limits.h>

enum { DEPTH_LIMIT = 32, STEP_LIMIT = 1024, WORD_BITS = 64 };

struct machine {
  struct program *program;
  const struct registers *registers;
  const unsigned char *start; /* of the code, for jumps */
  struct cursor code;
  uint64_t stack[DEPTH_LIMIT];
  size_t depth;
  bool has_failed;
};

static void push(struct machine *machine, uint64_t value) {
  if (machine->depth == DEPTH_LIMIT)
    machine->has_failed = true;
  else
    machine->stack[machine->depth++] = value;
}

/* Returns the value with `above` others on top of it. */
static uint64_t peek(struct machine *machine, uint64_t above) {
  if (above < machine->depth)
    return machine->stack[machine->depth - 1 - above];
  machine->has_failed = true;
  return 0;
}

static uint64_t pop(struct machine *machine) {
  uint64_t value = peek(machine, 0);
  if (machine->depth > 0)
    machine->depth--;
  return value;
}

static void push_register_and_offset(struct machine *machine, uint64_t number) {
  if (number >= REGISTER_LIMIT || !(machine->registers->known & register_bit((int)number)))
    machine->has_failed = true;
  else
    push(machine, machine->registers->values[number] + cursor_take_signed(&machine->code));
}

/* The codes go up in pairs, unsigned then signed, for 1, 2, 4 and 8 bytes. */
static void push_constant(struct machine *machine, uint64_t operation) {
  uint64_t position = operation - DW_OP_const1u;
  unsigned size = 1U << position / 2;
  uint64_t value = cursor_take(&machine->code, size);
  push(machine, position % 2 ? (uint64_t)sign_extend(value, size * CHAR_BIT) : value);
}

static void jump(struct machine *machine, bool is_taken) {
  int64_t distance = (int16_t)cursor_take(&machine->code, sizeof(int16_t));
  if (!is_taken)
    return;
  if (distance < machine->start - machine->code.at ||
      distance > machine->code.end - machine->code.at)
    machine->has_failed = true;
  else
    machine->code.at += distance;
}

static uint64_t combine(struct machine *machine, uint64_t operation, uint64_t left,
                        uint64_t right) {
  switch (operation) {
  case DW_OP_plus:
    return left + right;
  case DW_OP_minus:
    return left - right;
  case DW_OP_mul:
    return left * right;
  case DW_OP_and:
    return left & right;
  case DW_OP_or:
    return left | right;
  case DW_OP_xor:
    return left ^ right;
  case DW_OP_shl:
    return right < WORD_BITS ? left << right : 0;
  case DW_OP_shr:
    return right < WORD_BITS ? left >> right : 0;
  case DW_OP_shra:
    return (uint64_t)((int64_t)left >> MIN(right, WORD_BITS - 1));
  case DW_OP_eq:
    return left == right;
  case DW_OP_ne:
    return left != right;
  case DW_OP_lt:
    return (int64_t)left < (int64_t)right;
  case DW_OP_le:
    return (int64_t)left <= (int64_t)right;
  case DW_OP_gt:
    return (int64_t)left > (int64_t)right;
  case DW_OP_ge:
    return (int64_t)left >= (int64_t)right;
  default:
    machine->has_failed = true;
    return 0;
  }
}

static void swap(struct machine *machine) {
  uint64_t top = pop(machine);
  uint64_t below = pop(machine);
  push(machine, top);
  push(machine, below);
}

static void run_named(struct machine *machine, uint64_t operation) {
  struct cursor *code = &machine->code;
  switch (operation) {
  case DW_OP_nop:
    break;
  case DW_OP_constu:
    push(machine, cursor_take_unsigned(code));
    break;
  case DW_OP_consts:
    push(machine, cursor_take_signed(code));
    break;
  case DW_OP_bregx:
    push_register_and_offset(machine, cursor_take_unsigned(code));
    break;
  case DW_OP_deref:
    push(machine, memory_word(machine->program, pop(machine)));
    break;
  case DW_OP_deref_size:
    push(machine, memory_unsigned(machine->program, pop(machine), cursor_take(code, 1)));
    break;
  case DW_OP_plus_uconst:
    push(machine, pop(machine) + cursor_take_unsigned(code));
    break;
  case DW_OP_neg:
    push(machine, 0 - pop(machine));
    break;
  case DW_OP_not:
    push(machine, ~pop(machine));
    break;
  case DW_OP_dup:
    push(machine, peek(machine, 0));
    break;
  case DW_OP_over:
    push(machine, peek(machine, 1));
    break;
  case DW_OP_pick:
    push(machine, peek(machine, cursor_take(code, 1)));
    break;
  case DW_OP_drop:
    pop(machine);
    break;
  case DW_OP_swap:
    swap(machine);
    break;
  case DW_OP_skip:
    jump(machine, true);
    break;
  case DW_OP_bra:
    jump(machine, pop(machine) != 0);
    break;
  default: {
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    push(machine, combine(machine, operation, left, right));
  }
  }
}

static void run_one(struct machine *machine) {
  uint64_t operation = cursor_take(&machine->code, 1);
  if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
    push(machine, operation - DW_OP_lit0);
  else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)
    push_register_and_offset(machine, operation - DW_OP_breg0);
  else if (operation >= DW_OP_const1u && operation <= DW_OP_const8s)
    push_constant(machine, operation);
  else
    run_named(machine, operation);
}

bool dwarf_expression_run(struct program *program, struct cursor code,
                          const struct registers *registers, const uint64_t *first,
                          uint64_t *result) {
  struct machine machine = {
      .program = program, .registers = registers, .start = code.at, .code = code};
  if (first)
    push(&machine, *first);
  for (int steps = 0; machine.code.at < machine.code.end; steps++) {
    if (machine.has_failed || steps == STEP_LIMIT)
      return false;
    run_one(&machine);
  }
  *result = pop(&machine);
  return !machine.has_failed && request_ok(program->request);
}
