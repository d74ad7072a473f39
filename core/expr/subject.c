#include "expr/subject.h"

#include "adapters/raw.h"
#include "base/attempt.h"
#include "expr/accessors.h"
#include "expr/pointers.h"

#include <inttypes.h>
#include <string.h>

/* `2x3` as `2,3`. Any other text stays as it is. */
static const char *respell_crosses(struct arena *arena, const char *text) {
  bool has_only_sizes = text[strspn(text, "0123456789xX ()[]")] == '\0';
  const char *first = text + strspn(text, " ([");
  bool starts_with_size = *first >= '0' && *first <= '9' && !string_starts_with(first, "0x");
  if (!has_only_sizes || !starts_with_size)
    return text;
  char *respelled = arena_copy(arena, text, strlen(text));
  for (char *at = respelled; *at; at++)
    if (*at == 'x' || *at == 'X')
      *at = ',';
  return respelled;
}

/* `2,3`, `2x3`, `(2, 3)`, `rows, 2 * n`, or one array or list. Returns how many, or -1 on error. */
static int read_numbers(const struct scope *scope, const char *text, int64_t *numbers) {
  struct grammar grammar = evaluate_grammar(scope);
  const struct node *list = parse_list(&grammar, respell_crosses(grammar.request->arena, text));
  struct operand operand;
  if (!list || !evaluate(scope, list->item_count == 1 ? list->items[0] : list, &operand))
    return -1;
  return operand_to_integers(scope, &operand, numbers);
}

static const struct dtype *choose_dtype(const struct scope *scope,
                                        const struct raw_options *options,
                                        const struct operand *operand, struct type *element) {
  struct program *program = scope->program;
  struct error *error = &program->request->error;
  for (int rank = 0; rank < RANK_LIMIT && element->kind == TL_TYPE_ARRAY; rank++)
    element = type_target(program, element);
  const struct dtype *dtype =
      options->dtype ? dtype_spelled(options->dtype) : raw_dtype_of_type(program, element);
  if (dtype && !dtype->is_quantized)
    return dtype;
  if (options->dtype)
    error_set(error, ERROR_REFUSED,
              "\"%s\" is not a dtype that memory can be read as: try float32, bf16 or int64",
              options->dtype);
  else
    error_set(error, ERROR_REFUSED, "the type of %s does not give a dtype: add --dtype",
              operand->text);
  return NULL;
}

/* The memory that a pointer, a container or an integer leads to. */
static bool find_memory(const struct scope *scope, struct operand *operand, struct span *span) {
  struct scalar address;
  if (operand_as_span(scope, operand, span))
    return request_ok(scope_request(scope));
  if (!operand_as_number(scope, operand, &address) || !scalar_is_integer(address))
    return request_refuse(scope_request(scope), "%s is not a pointer, an array or an address",
                          operand->text);
  *span = (struct span){.first = value_untyped(scope->program, (uint64_t)address.value.integer)};
  return request_ok(scope_request(scope));
}

static bool read_shape(const struct scope *scope, const struct raw_options *options,
                       const struct operand *operand, const struct span *span,
                       const struct dtype *dtype, struct raw_shape *shape) {
  struct request *request = scope_request(scope);
  if (options->shape) {
    shape->rank = read_numbers(scope, options->shape, shape->sizes);
  } else if (span->is_bounded) {
    shape->rank = 1;
    shape->sizes[0] = (int64_t)(span->bytes / (uint64_t)dtype->size);
  } else {
    return request_refuse(request, "nothing says how many elements %s points to: add --shape",
                          operand->text);
  }
  shape->order = options->strides ? STRIDES_IN_ELEMENTS : STRIDES_ROW_MAJOR;
  if (options->strides && read_numbers(scope, options->strides, shape->strides) != shape->rank)
    return request_refuse(request, "--strides needs %d numbers, one for each dimension",
                          shape->rank);
  return request_ok(request);
}

static bool apply_options(const struct scope *scope, const struct raw_options *options,
                          struct operand *operand) {
  struct request *request = scope_request(scope);
  struct span span;
  struct raw_shape shape = {0};
  if (!find_memory(scope, operand, &span))
    return false;
  const struct dtype *dtype = choose_dtype(scope, options, operand, span.first.type);
  if (!dtype || !read_shape(scope, options, operand, &span, dtype, &shape))
    return false;
  struct tensor *tensor = raw_view(request, dtype, span.first.space, span.first.address, &shape);
  int64_t start;
  int64_t end;
  if (request_ok(request) && span.is_bounded && tensor_extent(tensor, &start, &end) &&
      (start < 0 || (uint64_t)end > span.bytes))
    return request_refuse(request, "that shape needs %" PRId64 " bytes, and %s has %" PRIu64,
                          end - start, operand->text, span.bytes);
  operand_become_item(operand, item_from_tensor(raw_anywhere(scope->program, tensor)));
  return request_ok(request);
}

struct subject {
  const struct scope *scope;
  const struct raw_options *options;
  struct operand *operand;
  bool used_options;
};

/* Applies the options to the operand, if it has not become a tensor yet. */
static bool make_tensor(struct subject *subject) {
  if (operand_holds_tensors(subject->scope, subject->operand))
    return true;
  subject->used_options = true;
  return apply_options(subject->scope, subject->options, subject->operand);
}

static bool is_step(const struct node *node) {
  return node->kind == NODE_SUBSCRIPT || node->kind == NODE_MEMBER || node->kind == NODE_METHOD;
}

/* Whether the step is one that the tensor takes, rather than one on the way to its memory. In
 * `s.rows[2].data[1].T`, those are the last two. */
static bool is_for_tensor(const struct node *step) {
  if (step->kind == NODE_SUBSCRIPT)
    return true;
  bool gives_memory = string_equals(step->name, "data_ptr");
  return is_step(step) && accessor_exists(step->name) && !gives_memory && !step->is_arrow;
}

/* Whether `step` names a data member of the struct that the operand is, such as its own `shape`. */
static bool names_own_member(const struct subject *subject, const struct node *step) {
  struct program *program = subject->scope->program;
  struct value value = subject->operand->value;
  struct value member;
  if (step->kind != NODE_MEMBER || subject->operand->kind != OPERAND_VALUE)
    return false;
  value_follow(program, &value);
  return value_member(program, value, step->name, &member);
}

/* Evaluates a chain of steps. The options apply before the first of those at its end that are for
 * the tensor. */
static bool evaluate_chain(struct subject *subject, const struct node *node) {
  if (!is_step(node) || !is_for_tensor(node))
    return evaluate_object(subject->scope, node, subject->operand);
  /* A member that may be a struct's own, as in `layers[2].shape`, is tried as that first. */
  if (node->kind == NODE_MEMBER) {
    struct attempt attempt = attempt_begin(scope_request(subject->scope));
    bool is_own = evaluate_object(subject->scope, node->subject, subject->operand) &&
                  names_own_member(subject, node);
    if (attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_own)
      return evaluate_step(subject->scope, node, subject->operand);
  }
  return evaluate_chain(subject, node->subject) && make_tensor(subject) &&
         evaluate_step(subject->scope, node, subject->operand);
}

static bool evaluate_with_options(struct subject *subject, const struct node *node) {
  return evaluate_chain(subject, node) && make_tensor(subject);
}

/* `(p + 4)[1]` for `p + 4[1]`. Null unless brackets end the last operand of an operator or a cast.
 */
static const char *move_brackets_outside(struct arena *arena, const struct node *whole) {
  const struct node *last = whole;
  while (last->kind == NODE_BINARY || last->kind == NODE_UNARY ||
         (last->kind == NODE_CAST && last->subject->end == last->end))
    last = last->kind == NODE_BINARY ? last->items[0] : last->subject;
  if (last == whole || last->kind != NODE_SUBSCRIPT)
    return NULL;
  while (last->kind == NODE_SUBSCRIPT)
    last = last->subject;
  return arena_format(arena, "(%.*s)%.*s", (int)(last->end - whole->start), whole->start,
                      (int)(whole->end - last->end), last->end);
}

bool subject_evaluate(const struct scope *scope, const struct node *node,
                      const struct raw_options *options, struct operand *operand,
                      bool *used_options) {
  struct request *request = scope_request(scope);
  *used_options = false;
  if (!program_require_stopped(scope->program))
    return false;
  if (!raw_options_are_given(options))
    return evaluate_object(scope, node, operand);

  /* Brackets bind as in C if they can. If that has no meaning, they index the whole view. */
  struct subject subject = {.scope = scope, .options = options, .operand = operand};
  const char *other_reading = move_brackets_outside(request->arena, node);
  struct error failure = {0};
  if (other_reading) {
    struct attempt as_in_c = attempt_begin(request);
    evaluate_object(scope, node, operand);
    attempt_end_keeping(as_in_c, ERROR_REFUSED, &failure);
  }
  if (failure.kind == ERROR_NONE) {
    evaluate_with_options(&subject, node);
  } else {
    struct grammar grammar = evaluate_grammar(scope);
    struct attempt on_the_whole = attempt_begin(request);
    const struct node *moved = parse_expression(&grammar, other_reading);
    if (moved)
      evaluate_with_options(&subject, moved);
    if (!subject.used_options && !attempt_end(on_the_whole, ERROR_REFUSED))
      attempt_restore(request, &failure);
  }
  *used_options = subject.used_options;
  return request_ok(request);
}
