#include "adapters/described/calculation.h"

#include "base/text.h"

#include <inttypes.h>

struct calculation {
  struct reading *reading;
  const struct yaml_node *term;
  struct request *request;
};

static struct described_number calculate(const struct calculation *calculation,
                                         const struct node *node);

static struct described_number plain(const struct calculation *calculation, int64_t value) {
  return (struct described_number){.value = value,
                                   .type = type_from_handle(calculation->reading->program, 0)};
}

static bool is_pointer(struct described_number number) {
  return number.type->kind == TL_TYPE_POINTER;
}

static int64_t require_integer(const struct calculation *calculation, const struct node *node,
                               struct described_number number) {
  if (is_pointer(number))
    reading_misfit(calculation->reading, calculation->term,
                   "%s is a pointer, which can only be tested, compared or taken from another",
                   node->text);
  return number.value;
}

static int64_t calculate_integer(const struct calculation *calculation, const struct node *node) {
  return require_integer(calculation, node, calculate(calculation, node));
}

/* The path, with each index worked out. */
static const char *path_of(const struct calculation *calculation, const struct node *node) {
  struct arena *arena = calculation->request->arena;
  if (node->kind == NODE_NAME)
    return node->name;
  const char *before = path_of(calculation, node->subject);
  if (node->kind == NODE_MEMBER)
    return arena_format(arena, "%s.%s", before, node->name);
  int64_t index = calculate_integer(calculation, node->items[0]);
  if (index < 0)
    error_set(&calculation->request->error, ERROR_INVALID, "the index of %s is %" PRId64,
              node->text, index);
  return arena_format(arena, "%s[%" PRId64 "]", before, index < 0 ? 0 : index);
}

static int64_t apply(const struct calculation *calculation, const struct node *node, int64_t left,
                     int64_t right) {
  struct request arithmetic = {.arena = calculation->request->arena};
  struct scalar result = scalar_integer(SCALAR_LONG, left);
  bool has_result = node->kind == NODE_UNARY
                        ? scalar_apply_unary(&arithmetic, node->operation, &result, node->text)
                        : scalar_apply_binary(&arithmetic, node->operation, &result,
                                              scalar_integer(SCALAR_LONG, right), node->text);
  if (!has_result)
    error_set(&calculation->request->error, ERROR_INVALID, "%s", arithmetic.error.message);
  return has_result ? result.value.integer : 0;
}

/* A name that is compared with an enum may be one of its enumerators. */
static struct described_number calculate_beside(const struct calculation *calculation,
                                                const struct node *node,
                                                struct described_number other) {
  int64_t value;
  if (node->kind == NODE_NAME &&
      type_enumerator_value(calculation->reading->program, other.type, node->name, &value))
    return plain(calculation, value);
  return calculate(calculation, node);
}

/* As in C, it counts elements. */
static int64_t subtract_pointers(const struct calculation *calculation, const struct node *node,
                                 struct described_number left, struct described_number right) {
  struct program *program = calculation->reading->program;
  const struct type *element = type_target(program, left.type);
  uint64_t step = string_equals(element->name, "void") ? 1 : element->size;
  if (step == 0 || step > INT64_MAX || element->size != type_target(program, right.type)->size)
    return reading_misfit(calculation->reading, calculation->term,
                          "the pointers in %s are not to elements of one known size", node->text);
  int64_t bytes = (int64_t)((uint64_t)left.value - (uint64_t)right.value);
  if (bytes % (int64_t)step != 0)
    error_set(&calculation->request->error, ERROR_INVALID, "%s is not a whole number", node->text);
  return bytes / (int64_t)step;
}

/* With no object, both sides are looked at, to check their members. */
static bool calculate_logical(const struct calculation *calculation, const struct node *node) {
  bool left = calculate(calculation, node->subject).value != 0;
  bool is_decided = node->operation == OPERATION_OR ? left : !left;
  if (is_decided && !calculation->reading->is_type_only)
    return left;
  return calculate(calculation, node->items[0]).value != 0;
}

static int64_t calculate_binary(const struct calculation *calculation, const struct node *node) {
  if (node->operation == OPERATION_AND || node->operation == OPERATION_OR)
    return calculate_logical(calculation, node);
  struct described_number left = calculate(calculation, node->subject);
  if (operation_is_comparison(node->operation))
    return apply(calculation, node, left.value,
                 calculate_beside(calculation, node->items[0], left).value);
  struct described_number right = calculate(calculation, node->items[0]);
  if (node->operation == OPERATION_SUBTRACT && is_pointer(left) && is_pointer(right))
    return subtract_pointers(calculation, node, left, right);
  require_integer(calculation, node->subject, left);
  return apply(calculation, node, left.value, require_integer(calculation, node->items[0], right));
}

static struct described_number calculate_conditional(const struct calculation *calculation,
                                                     const struct node *node) {
  bool truth = calculate(calculation, node->subject).value != 0;
  if (calculation->reading->is_type_only)
    calculate(calculation, node->items[truth ? 1 : 0]);
  return calculate(calculation, node->items[truth ? 0 : 1]);
}

static struct described_number calculate(const struct calculation *calculation,
                                         const struct node *node) {
  switch (node->kind) {
  case NODE_NUMBER:
    return plain(calculation, node->scalar.value.integer);
  case NODE_GROUP:
    return calculate(calculation, node->subject);
  case NODE_UNARY:
    if (node->operation == OPERATION_NOT)
      return plain(calculation, calculate(calculation, node->subject).value == 0);
    return plain(calculation,
                 apply(calculation, node, calculate_integer(calculation, node->subject), 0));
  case NODE_BINARY:
    return plain(calculation, calculate_binary(calculation, node));
  case NODE_CONDITIONAL:
    return calculate_conditional(calculation, node);
  default:
    return path_number(calculation->reading, calculation->term, path_of(calculation, node), true);
  }
}

static struct calculation calculation_of(struct reading *reading, const struct yaml_node *term) {
  return (struct calculation){
      .reading = reading, .term = term, .request = reading->program->request};
}

int64_t calculate_number(struct reading *reading, const struct yaml_node *term,
                         const struct node *node) {
  struct calculation calculation = calculation_of(reading, term);
  return calculate_integer(&calculation, node);
}

bool calculate_truth(struct reading *reading, const struct yaml_node *term,
                     const struct node *node) {
  struct calculation calculation = calculation_of(reading, term);
  return calculate(&calculation, node).value != 0;
}
