#include "command/subject.h"

#include "adapters/raw.h"
#include "adapters/registry.h"
#include "base/numbers.h"
#include "command/expression.h"
#include "command/literal.h"
#include "command/subscript.h"
#include "command/syntax.h"
#include "target/memory.h"

#include <inttypes.h>
#include <string.h>

static bool wants_raw(const struct request *request) {
  return request_has(request, OPTION(DTYPE) | OPTION(SHAPE) | OPTION(STRIDES));
}

/* An IntArrayRef or the like, given in place of the numbers. Returns their count, or -1. */
static int read_sequence(struct target *target, const char *text, int64_t *numbers) {
  struct operand operand = {0};
  bool is_list = expression_resolve(target, text, &operand) && operand.kind == OPERAND_VALUE &&
                 registry_printer(target, operand.value.type) &&
                 operand_to_item(target, &operand) && operand.item.kind == ITEM_SEQUENCE &&
                 operand.item.sequence.count <= RANK_LIMIT;
  for (uint64_t i = 0; is_list && i < operand.item.sequence.count; i++) {
    struct item element = item_element(target, &operand.item.sequence, i);
    struct typed_number number;
    is_list = element.kind == ITEM_TEXT && literal_parse(element.text, &number) &&
              number.kind == NUMBER_SIGNED;
    numbers[i] = is_list ? number.number.integer : 0;
  }
  return is_list ? (int)operand.item.sequence.count : -1;
}

/* `2,3`, `2x3`, `(2, 3)`, `[2, 3]`, `rows, 2 * n`. Returns their count. */
static int parse_numbers(struct target *target, const char *text, int64_t *numbers) {
  if (strchr("([", *text) && *text && text[1] && !*syntax_skip(text))
    text = string_trim(&target->arena, text + 1, strlen(text) - 2);
  bool crossed = !text[strspn(text, "0123456789xX ")] && !string_starts_with(text, "0x") &&
                 strpbrk(text, "xX") && syntax_is_digit(*text);
  struct words words = crossed ? syntax_split(&target->arena, text, *strpbrk(text, "xX"))
                               : syntax_split_list(&target->arena, text);
  int count = words.count == 1 ? read_sequence(target, words.items[0], numbers) : -1;
  if (count >= 0)
    return count;
  if (words.count > RANK_LIMIT)
    error_set(&target->error, ERROR_REFUSED, "%d dimensions are over the limit of %d", words.count,
              RANK_LIMIT);
  for (int i = 0; i < words.count && target_ok(target); i++)
    expression_integer(target, words.items[i], &numbers[i]);
  return target_ok(target) ? words.count : 0;
}

static const struct dtype *choose_dtype(struct request *request, const char *expression,
                                        struct type *element) {
  struct target *target = request->target;
  const char *spelling = request->options.texts[OPTION_DTYPE];
  while (element->kind == TL_TYPE_ARRAY)
    element = type_target(target, element);
  const struct dtype *dtype =
      spelling ? dtype_spelled(spelling) : raw_dtype_of_type(target, element);
  if (dtype && !dtype->is_quantized)
    return dtype;
  if (spelling)
    error_set(&target->error, ERROR_REFUSED,
              "\"%s\" is not a dtype that memory can be read as: try float32, bf16 or int64",
              spelling);
  error_set(&target->error, ERROR_REFUSED, "the type of %s does not give a dtype: add --dtype",
            expression);
  return NULL;
}

static struct tensor *view_raw(struct request *request, struct operand *operand) {
  struct target *target = request->target;
  const char *shape = request->options.texts[OPTION_SHAPE],
             *steps = request->options.texts[OPTION_STRIDES];
  struct span span = {{type_from_handle(target, 0), (uint64_t)operand->integer},
                      .is_bounded = false};
  if (operand->kind == OPERAND_VALUE && value_is_integer(operand->value))
    span.first.address = (uint64_t)value_integer(target, operand->value);
  else if (operand->kind != OPERAND_INTEGER && !operand_span(target, operand, &span))
    error_set(&target->error, ERROR_REFUSED, "%s is not a pointer, an array or an address",
              operand->text);
  const struct dtype *dtype =
      target_ok(target) ? choose_dtype(request, operand->text, span.first.type) : NULL;
  if (!dtype)
    return NULL;
  struct raw_shape wanted = {.sizes = {(int64_t)(span.bytes / (uint64_t)dtype->size)},
                             .order = steps ? STRIDES_IN_ELEMENTS : STRIDES_ROW_MAJOR};
  int64_t start, end;
  wanted.rank = shape ? parse_numbers(target, shape, wanted.sizes) : 1;
  if (!shape && !span.is_bounded)
    error_set(&target->error, ERROR_REFUSED,
              "nothing says how many elements %s points to: add --shape", operand->text);
  if (steps && parse_numbers(target, steps, wanted.strides) != wanted.rank)
    error_set(&target->error, ERROR_REFUSED, "--strides needs %d numbers, one for each dimension",
              wanted.rank);
  if (!target_ok(target))
    return NULL;
  struct tensor *tensor =
      raw_anywhere(target, raw_view(target, dtype, span.first.address, &wanted));
  if (target_ok(target) && span.is_bounded && tensor_extent(tensor, &start, &end) &&
      (start < 0 || (uint64_t)end > span.bytes))
    error_set(&target->error, ERROR_REFUSED,
              "that shape needs %" PRId64 " bytes, and %s has %" PRIu64, end - start, operand->text,
              span.bytes);
  return target_ok(target) ? tensor : NULL;
}

/* Where the brackets that end the text begin. */
static const char *find_trailing_brackets(const char *text) {
  const char *start = NULL;
  for (; *text; text = syntax_skip(text))
    if (!syntax_is_space(*text))
      start = *text != '[' ? NULL : start ? start : text;
  return start ? start : text;
}

static bool read_raw(struct request *request, const char *expression, bool may_be_tensor,
                     struct item *item) {
  struct target *target = request->target;
  const char *brackets = find_trailing_brackets(expression);
  struct operand operand = {0};
  if (!expression_resolve(target,
                          arena_copy(&target->arena, expression, (size_t)(brackets - expression)),
                          &operand))
    return false;
  if (operand_holds_tensors(target, &operand))
    return may_be_tensor
               ? expression_item(target, expression, item)
               : target_refuse(
                     target,
                     "--dtype, --shape and --strides are for raw pointers, and %s is not one",
                     operand.text);
  struct tensor *tensor = view_raw(request, &operand);
  for (const char *end; tensor && *(brackets += strspn(brackets, " \t")); brackets = end) {
    end = syntax_skip(brackets);
    tensor = subscript_apply(
        target, tensor,
        string_trim(&target->arena, brackets + 1, (size_t)MAX(end - brackets - 2, 0)));
  }
  request->used_raw = true;
  *item = item_from_tensor(tensor);
  return tensor != NULL;
}

static bool read_item(struct request *request, const char *expression, bool may_be_tensor,
                      struct item *item) {
  if (!target_require_stopped(request->target))
    return false;
  return wants_raw(request) ? read_raw(request, expression, may_be_tensor, item)
                            : expression_item(request->target, expression, item);
}

bool subject_item(struct request *request, const char *expression, struct item *item) {
  return read_item(request, expression, false, item);
}

static struct tensor *read_tensor(struct request *request, const char *expression,
                                  bool may_be_tensor) {
  struct item item;
  return read_item(request, expression, may_be_tensor, &item)
             ? item_require_tensor(request->target, &item, expression)
             : NULL;
}

struct tensor *subject_tensor(struct request *request, const char *expression) {
  return read_tensor(request, expression, false);
}

struct tensor *subject_side(struct request *request, const char *expression) {
  return read_tensor(request, expression, true);
}

bool subject_check_sides(struct request *request) {
  return !wants_raw(request) || request->used_raw ||
         target_refuse(
             request->target,
             "--dtype, --shape and --strides are for raw pointers, and neither side is one");
}
