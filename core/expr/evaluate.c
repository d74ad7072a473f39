#include "expr/evaluate.h"

#include "adapters/arrays.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "expr/casts.h"
#include "expr/indices.h"
#include "expr/keyed_steps.h"
#include "expr/members.h"
#include "expr/names.h"
#include "expr/pointers.h"
#include "expr/python_steps.h"

static bool is_type(const void *scope, const struct type_spelling *type) {
  return cast_names_type(scope, type);
}

static bool is_variable(const void *scope, const char *name) {
  struct operand variable;
  return name_try_variable(scope, name, &variable);
}

struct grammar evaluate_grammar(const struct scope *scope) {
  return (struct grammar){.request = scope_request(scope),
                          .is_type = is_type,
                          .is_variable = is_variable,
                          .context = scope};
}

/* Evaluates each of the node's items. Null on error. */
static struct operand *evaluate_items(const struct scope *scope, const struct node *node) {
  struct operand *items =
      ARENA_NEW(scope_request(scope)->arena, struct operand, (size_t)node->item_count);
  for (int i = 0; i < node->item_count; i++)
    if (!evaluate(scope, node->items[i], &items[i]))
      return NULL;
  return items;
}

static bool evaluate_collection(const struct scope *scope, const struct node *node,
                                enum operand_kind kind, struct operand *operand) {
  *operand = (struct operand){
      .kind = kind, .items = evaluate_items(scope, node), .item_count = node->item_count};
  return operand->items != NULL;
}

/* ---- Subscripts, members and methods */

static bool index_as_tensor(const struct scope *scope, struct operand *operand,
                            struct operand *index) {
  const struct tensor *tensor = operand_to_tensor(scope, operand);
  struct tensor *view = tensor ? indices_apply(scope, tensor, index) : NULL;
  if (view)
    operand_become_item(operand, item_from_tensor(view));
  return view != NULL;
}

/* Whether it is one number, as C's own brackets take, and not a slice, a list or a whole tensor. */
static bool is_single_number(const struct scope *scope, struct operand *index) {
  struct scalar number;
  if (operand_as_number(scope, index, &number) || operand_is_arithmetic(index))
    return true;
  return operand_is_item(index, ITEM_TENSOR) && tensor_unwrap(index->item.tensor)->rank == 0;
}

/* Whether PyTorch's brackets could mean something on what is not itself a tensor. */
static bool leads_to_tensor(const struct scope *scope, struct operand *operand) {
  struct span span;
  if (!operand_as_span(scope, operand, &span))
    return operand_is_item(operand, ITEM_SEQUENCE) && operand->item.sequence.dtype;
  if (span.is_bounded)
    return array_holds_numbers(scope->program, operand->value);
  return operand_holds_tensors(scope, operand);
}

static bool subscript(const struct scope *scope, struct operand *operand, struct operand *index) {
  struct request *request = scope_request(scope);
  struct span span;
  enum python_outcome of_python = python_subscript(scope, operand, index);
  if (of_python != NOT_PYTHONS)
    return of_python == PYTHON_TAKEN && request_ok(request);
  /* After a pointer, a number between brackets keeps the meaning that it has in C. */
  bool may_be_key = !operand_as_span(scope, operand, &span) || keyed_string_in(scope, index);
  operand_read_unless_span(scope, operand);
  const struct keyed *keyed = may_be_key ? operand_as_keyed(scope, operand) : NULL;
  if (keyed)
    return keyed_subscript(scope, keyed, index, operand);
  if (operand_is_tensor(scope, operand))
    return index_as_tensor(scope, operand, index);
  if (!is_single_number(scope, index) && leads_to_tensor(scope, operand))
    return index_as_tensor(scope, operand, index);

  bool is_pythons = index->kind == OPERAND_SLICE || operand_is_written_list(index) ||
                    index->kind == OPERAND_ELLIPSIS;
  if (is_pythons) {
    bool is_pointer = operand_as_span(scope, operand, &span) && !span.is_bounded;
    return request_refuse(request, "%s takes one integer between its brackets, not %s%s",
                          operand_describe(scope, operand), index->text,
                          is_pointer ? ": to read it as a tensor, add --shape" : "");
  }
  bool is_lookup_by_key = index->kind == OPERAND_STRING && !operand_as_span(scope, operand, &span);
  if (is_lookup_by_key)
    return pointer_refuse_subscript(scope, operand);
  const char *description = operand_describe(scope, index);
  struct scalar position;
  if (!operand_to_number(scope, index, &position))
    return false;
  if (!scalar_is_integer(position))
    return request_refuse(request, "%s is not an integer", description);
  return pointer_subscript(scope, operand, position);
}

static bool select_member(const struct scope *scope, const struct node *step,
                          struct operand *arguments, struct operand *operand) {
  struct selection selection = {.name = step->name,
                                .is_call = step->kind == NODE_METHOD,
                                .is_arrow = step->is_arrow,
                                .arguments = arguments,
                                .argument_count = step->item_count,
                                .type = step->type ? cast_find_type(scope, step->type) : NULL};
  /* An address, or a tensor that an adapter has already reached, may be written with either sign.
   */
  bool is_reached = operand->kind != OPERAND_VALUE ||
                    (operand_is_bare_address(scope, operand) && accessor_exists(step->name));
  if (step->is_arrow && !is_reached && !pointer_dereference(scope, operand))
    return false;
  if (!request_ok(scope_request(scope)) || !member_select(scope, &selection, operand))
    return false;
  bool converts_element = step->type && operand->kind == OPERAND_NUMBER; /* item<float>() */
  struct scalar converted;
  if (converts_element && cast_apply(scope, step->type, false, operand) &&
      operand_to_number(scope, operand, &converted)) {
    converted.may_be_address = false;
    operand_become_number(operand, converted);
  }
  return request_ok(scope_request(scope));
}

static bool subscript_by_word(const struct scope *scope, const struct node *step,
                              struct operand *operand) {
  if (!operand->python || step->kind != NODE_SUBSCRIPT || step->items[0]->kind != NODE_NAME)
    return false;
  const char *word = step->items[0]->name;
  struct operand meaning;
  bool has_meaning = name_try_variable(scope, word, &meaning);
  return python_subscript_by_word(scope, operand, word, has_meaning ? &meaning : NULL);
}

bool evaluate_step(const struct scope *scope, const struct node *step, struct operand *operand) {
  if (subscript_by_word(scope, step, operand)) {
    operand->text = step->text;
    return request_ok(scope_request(scope));
  }
  struct operand *items = evaluate_items(scope, step);
  if (!items)
    return false;
  bool is_done = step->kind == NODE_SUBSCRIPT ? subscript(scope, operand, items)
                                              : select_member(scope, step, items, operand);
  operand->text = step->text;
  return is_done;
}

/* ---- Operators */

/* A pointer counts as its address where C compares or tests one. */
static bool to_comparable(const struct scope *scope, struct operand *operand,
                          struct scalar *number) {
  struct span span;
  uint64_t address;
  if (!operand_as_span(scope, operand, &span) || span.is_bounded)
    return operand_to_number(scope, operand, number);
  if (!operand_to_address(scope, operand, &address))
    return false;
  *number = scalar_integer(SCALAR_UNSIGNED_LONG, (int64_t)address);
  return true;
}

static bool evaluate_truth(const struct scope *scope, const struct node *node, bool *truth) {
  struct operand operand;
  struct scalar number;
  if (!evaluate(scope, node, &operand) || !to_comparable(scope, &operand, &number))
    return false;
  *truth = scalar_is_true(number);
  return true;
}

static bool become_size(const struct scope *scope, const struct type *type,
                        struct operand *operand) {
  if (type->size == 0)
    return request_refuse(scope_request(scope),
                          "the debug information does not give the size of %.200s", type->name);
  operand_become_number(operand, scalar_integer(SCALAR_UNSIGNED_LONG, (int64_t)type->size));
  return true;
}

static bool evaluate_sizeof(const struct scope *scope, const struct node *node,
                            struct operand *operand) {
  if (!evaluate_object(scope, node->subject, operand))
    return false;
  if (operand->kind != OPERAND_VALUE)
    return request_refuse(scope_request(scope),
                          "sizeof takes a type or one of the program's objects, and %s is neither",
                          operand->text);
  return become_size(scope, operand->value.type, operand);
}

/* See `stands_for_tensor`. The operand has been read as a number already. */
static bool yields_tensor(const struct operand *operand, enum operation operation) {
  if (operand->kind == OPERAND_NUMBER)
    return operand->number.stands_for_tensor;
  if (!operand_is_item(operand, ITEM_TENSOR))
    return false;
  const struct tensor *tensor = tensor_unwrap(operand->item.tensor);
  return tensor->rank > 0 || tensor_number_kind(tensor) == NUMBER_BOOL ||
         operation_is_comparison(operation);
}

static bool evaluate_unary(const struct scope *scope, const struct node *node,
                           struct operand *operand) {
  if (node->operation == OPERATION_SIZEOF)
    return evaluate_sizeof(scope, node, operand);
  if (node->operation == OPERATION_DEREFERENCE)
    return evaluate_object(scope, node->subject, operand) && pointer_dereference(scope, operand);
  if (node->operation == OPERATION_ADDRESS)
    return evaluate_object(scope, node->subject, operand) && pointer_take_address(scope, operand);

  struct scalar number;
  if (!evaluate(scope, node->subject, operand))
    return false;
  bool is_number = node->operation == OPERATION_NOT ? to_comparable(scope, operand, &number)
                                                    : operand_to_number(scope, operand, &number);
  if (!is_number || !scalar_apply_unary(scope_request(scope), node->operation, &number, node->text))
    return false;
  number.stands_for_tensor = yields_tensor(operand, node->operation);
  operand_become_number(operand, number);
  return true;
}

/* As in C, the right side is not looked at if the left decides. */
static bool evaluate_logical(const struct scope *scope, const struct node *node,
                             struct operand *operand) {
  bool truth;
  if (!evaluate_truth(scope, node->subject, &truth))
    return false;
  bool is_decided = node->operation == OPERATION_OR ? truth : !truth;
  if (!is_decided && !evaluate_truth(scope, node->items[0], &truth))
    return false;
  operand_become_number(operand, scalar_integer(SCALAR_INT, truth));
  return true;
}

/* Of a sum or a difference in which `left` is a pointer or a container. */
static bool calculate_pointer(const struct scope *scope, enum operation operation,
                              struct operand *left, struct operand *right) {
  struct span span;
  int64_t count;
  if (operation == OPERATION_SUBTRACT && operand_as_span(scope, right, &span))
    return pointer_subtract(scope, left, right);
  if (!operand_to_integer(scope, right, &count))
    return false;
  if (operation == OPERATION_SUBTRACT)
    count = (int64_t)(0 - (uint64_t)count);
  return pointer_advance(scope, left, count);
}

static bool calculate(const struct scope *scope, const struct node *node, struct operand *left,
                      struct operand *right) {
  enum operation operation = node->operation;
  struct span span;
  if (operation == OPERATION_REPEAT) {
    int64_t count;
    return operand_to_integer(scope, right, &count) && pointer_repeat(scope, left, count);
  }
  if (operation == OPERATION_ADD && operand_as_span(scope, right, &span)) { /* n + p is p + n */
    struct operand count = *left;
    *left = *right;
    *right = count;
  }
  if ((operation == OPERATION_ADD || operation == OPERATION_SUBTRACT) &&
      operand_as_span(scope, left, &span))
    return calculate_pointer(scope, operation, left, right);

  struct scalar result;
  struct scalar other;
  bool are_numbers =
      operation_is_comparison(operation)
          ? to_comparable(scope, left, &result) && to_comparable(scope, right, &other)
          : operand_to_number(scope, left, &result) && operand_to_number(scope, right, &other);
  if (!are_numbers ||
      !scalar_apply_binary(scope_request(scope), operation, &result, other, node->text))
    return false;
  result.stands_for_tensor = yields_tensor(left, operation) || yields_tensor(right, operation);
  operand_become_number(left, result);
  return true;
}

static bool evaluate_binary(const struct scope *scope, const struct node *node,
                            struct operand *operand) {
  if (node->operation == OPERATION_AND || node->operation == OPERATION_OR)
    return evaluate_logical(scope, node, operand);
  if (!evaluate(scope, node->subject, operand))
    return false;
  struct operand *right = evaluate_items(scope, node);
  return right && calculate(scope, node, operand, right);
}

/* In C the branch that is not taken still has a say in the type: `c ? -1 : 1u` is unsigned. Looking
 * at it changes nothing, and if it cannot be read it has no say. */
static void convert_as_other_branch(const struct scope *scope, const struct node *branch,
                                    struct operand *taken) {
  struct scalar own;
  if (!operand_as_number(scope, taken, &own))
    return;
  struct operand operand;
  struct scalar other;
  struct attempt attempt = attempt_begin(scope_request(scope));
  bool is_number = evaluate(scope, branch, &operand) && operand_as_number(scope, &operand, &other);
  if (attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_number && other.type > own.type)
    operand_become_number(taken, scalar_widen(own, other.type));
}

static bool evaluate_conditional(const struct scope *scope, const struct node *node,
                                 struct operand *operand) {
  bool truth;
  if (!evaluate_truth(scope, node->subject, &truth) ||
      !evaluate(scope, node->items[truth ? 0 : 1], operand))
    return false;
  convert_as_other_branch(scope, node->items[truth ? 1 : 0], operand);
  return true;
}

static bool evaluate_by_kind(const struct scope *scope, const struct node *node,
                             struct operand *operand) {
  switch (node->kind) {
  case NODE_NUMBER:
    operand_become_number(operand, node->scalar);
    return true;
  case NODE_STRING:
    *operand = (struct operand){.kind = OPERAND_STRING, .string = node->name};
    return true;
  case NODE_NAME:
    return name_resolve(scope, node->name, operand);
  case NODE_NONE:
    return true;
  case NODE_ELLIPSIS:
    operand->kind = OPERAND_ELLIPSIS;
    return true;
  case NODE_GROUP:
    return evaluate(scope, node->subject, operand);
  case NODE_UNARY:
    return evaluate_unary(scope, node, operand);
  case NODE_BINARY:
    return evaluate_binary(scope, node, operand);
  case NODE_CONDITIONAL:
    return evaluate_conditional(scope, node, operand);
  case NODE_CAST:
    return evaluate(scope, node->subject, operand) &&
           cast_apply(scope, node->type, node->keeps_the_bits, operand);
  case NODE_SIZEOF_TYPE: {
    const struct type *type = cast_find_type(scope, node->type);
    return type && become_size(scope, type, operand);
  }
  case NODE_SLICE:
    return evaluate_collection(scope, node, OPERAND_SLICE, operand);
  case NODE_LIST:
    return evaluate_collection(scope, node, OPERAND_LIST, operand);
  case NODE_TUPLE:
    return evaluate_collection(scope, node, OPERAND_TUPLE, operand);
  default:
    return evaluate_object(scope, node->subject, operand) && evaluate_step(scope, node, operand);
  }
}

bool evaluate(const struct scope *scope, const struct node *node, struct operand *operand) {
  struct request *request = scope_request(scope);
  *operand = (struct operand){.kind = OPERAND_NONE};
  bool is_done = request_ok(request) && evaluate_by_kind(scope, node, operand);
  operand->text = node->text;
  return is_done && request_ok(request);
}

bool evaluate_object(const struct scope *scope, const struct node *node, struct operand *operand) {
  bool is_word = node->kind == NODE_NUMBER && node->name;
  bool is_quoted_name = node->kind == NODE_STRING && *node->text == '\''; /* as GDB allows */
  if ((is_word || is_quoted_name) && name_try_variable(scope, node->text, operand)) {
    operand->text = node->text;
    return true;
  }
  return evaluate(scope, node, operand);
}

bool evaluate_leaves_to_python(const struct scope *scope, const char *name) {
  struct grammar grammar = evaluate_grammar(scope);
  struct operand operand;
  struct attempt attempt = attempt_begin(grammar.request);
  const struct node *node = parse_expression(&grammar, name);
  bool is_pythons =
      node && node->kind == NODE_NAME && evaluate(scope, node, &operand) && operand.python;
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_pythons;
}
