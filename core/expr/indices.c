#include "expr/indices.h"

#include "base/array.h"
#include "base/numbers.h"
#include "memory/buffer_space.h"
#include "python/interpreter.h"
#include "python/types.h"
#include "tensor/dense_parts.h"
#include "tensor/index.h"

/* PyTorch takes a shorter list of lists, given by itself, for a tuple of indices. */
enum { TUPLE_LIKE_LIMIT = 32 };

static bool term_from_number(const struct scope *scope, const struct operand *operand,
                             struct scalar number, struct index_term *term) {
  /* An unsigned result that has wrapped, such as `-n`, means what it would in a call to PyTorch. A
   * literal or a variable that is so large was never meant to be negative. */
  bool is_huge = number.type == SCALAR_UNSIGNED_LONG && number.value.integer < 0;
  if (!scalar_is_integer(number) || (is_huge && !number.is_calculated))
    return request_refuse(scope_request(scope), "%s cannot be an index: it is not a 64-bit integer",
                          operand->text);
  *term = (struct index_term){.kind = number.type == SCALAR_BOOL ? TERM_BOOL : TERM_INTEGER,
                              .start = number.value.integer};
  return true;
}

/* In a slice or a list, a tensor of one integer counts as that integer. */
static bool term_from_single(const struct scope *scope, struct operand *operand,
                             struct index_term *term) {
  struct scalar number;
  return operand_to_number(scope, operand, &number) &&
         term_from_number(scope, operand, number, term);
}

static bool term_from_slice(const struct scope *scope, struct operand *slice,
                            struct index_term *term) {
  *term = (struct index_term){.kind = TERM_SLICE, .start = 0, .stop = INT64_MAX, .step = 1};
  int64_t *parts[] = {&term->start, &term->stop, &term->step};
  for (int i = 0; i < slice->item_count && i < (int)COUNT_OF(parts); i++) {
    struct index_term part;
    if (slice->items[i].kind == OPERAND_NONE)
      continue;
    if (!term_from_single(scope, &slice->items[i], &part))
      return false;
    *parts[i] = part.start;
  }
  return true;
}

/* Nested lists of numbers, on their way to being a tensor. */
struct nested_lists {
  int rank;
  int64_t sizes[RANK_LIMIT];
  struct array values;
  bool has_integers; /* rather than bools alone */
};

/* The first entry at each level gives the shape that the others must have. */
static void measure_lists(const struct operand *list, struct nested_lists *lists) {
  while (list && operand_is_written_list(list) && lists->rank < RANK_LIMIT) {
    lists->sizes[lists->rank++] = list->item_count;
    list = list->item_count > 0 ? &list->items[0] : NULL;
  }
}

static bool collect_numbers(const struct scope *scope, struct operand *entry, int depth,
                            struct nested_lists *lists) {
  bool fits = operand_is_written_list(entry)
                  ? depth < lists->rank && entry->item_count == lists->sizes[depth]
                  : depth == lists->rank;
  if (!fits)
    return request_refuse(scope_request(scope),
                          "the lists in an index must nest evenly, and %s does not", entry->text);
  for (int i = 0; operand_is_written_list(entry) && i < entry->item_count; i++)
    if (!collect_numbers(scope, &entry->items[i], depth + 1, lists))
      return false;
  if (operand_is_written_list(entry))
    return true;
  struct index_term number;
  if (!term_from_single(scope, entry, &number))
    return false;
  array_append(&lists->values, &number.start, 1);
  if (number.kind == TERM_INTEGER)
    lists->has_integers = true;
  return true;
}

static bool term_from_list(const struct scope *scope, struct operand *list,
                           struct index_term *term) {
  struct request *request = scope_request(scope);
  struct nested_lists lists = {.values = array_create(request->arena, sizeof(int64_t))};
  measure_lists(list, &lists);
  if (!collect_numbers(scope, list, 0, &lists))
    return false;
  struct space *values =
      buffer_space_create(request->arena, lists.values.items, lists.values.count * sizeof(int64_t));
  struct tensor *tensor =
      tensor_over(request, dtype_named("int64"), values, 0, lists.rank, lists.sizes);
  if (lists.values.count > 0 && !lists.has_integers) /* a mask, in the low byte of each */
    tensor->dtype = dtype_named("bool");
  *term = (struct index_term){.kind = TERM_TENSOR, .tensor = tensor};
  return true;
}

static bool term_from_tensor(const struct scope *scope, struct operand *operand,
                             struct index_term *term) {
  struct request *request = scope_request(scope);
  struct span span;
  bool is_plain_array = operand_as_span(scope, operand, &span) && span.is_bounded;
  /* To PyTorch a tuple, or a list of lists, is several indices. */
  bool is_pythons_list = operand->python && operand->item.kind == ITEM_TEXT;
  bool is_pythons_tuple =
      is_pythons_list && python_kind_of(python_of(scope->program), operand->python) == PYTHON_TUPLE;
  if (!operand_to_item_preferring_tensor(scope, operand))
    return false;
  if (is_pythons_tuple ||
      (is_pythons_list && operand->item.tensor && operand->item.tensor->rank > 1))
    return request_refuse(request,
                          "%s may stand for several indices: write them out, as in t[i[0], i[1]]",
                          operand->text);
  if (operand->item.kind != ITEM_TENSOR)
    return request_refuse(request, "%s is not an integer or a tensor", operand->text);
  const struct tensor *tensor = item_require_tensor(request, &operand->item, operand->text);
  tensor = tensor ? tensor_require_dense(request, tensor) : NULL;
  if (!tensor)
    return false;
  /* PyTorch takes its own uint8 for a mask. An element of any other unsigned data is a number. */
  bool is_bytes = string_equals(tensor->dtype->name, "uint8");
  if (tensor->rank == 0 && tensor_number_kind(tensor) == NUMBER_UNSIGNED &&
      !(is_bytes && tensor->family))
    return term_from_single(scope, operand, term);
  if (is_bytes && is_plain_array)
    return request_refuse(request,
                          "%s holds bytes, which could be positions or a mask: an array that is an "
                          "index must be of int64, int32 or bool",
                          operand->text);
  *term = (struct index_term){.kind = TERM_TENSOR, .tensor = tensor};
  return true;
}

static bool term_from(const struct scope *scope, struct operand *operand, struct index_term *term) {
  struct scalar number;
  if (operand->kind == OPERAND_NUMBER && operand->number.stands_for_tensor)
    return request_refuse(scope_request(scope),
                          "in PyTorch, %s would be a mask or a tensor of positions, and those are "
                          "not calculated here: see \"tensor find\", or use .item() for a number",
                          operand->text);
  if (operand->kind == OPERAND_NONE)
    *term = (struct index_term){.kind = TERM_NEW_AXIS};
  else if (operand->kind == OPERAND_ELLIPSIS)
    *term = (struct index_term){.kind = TERM_ELLIPSIS};
  else if (operand->kind == OPERAND_SLICE)
    term_from_slice(scope, operand, term);
  else if (operand_is_written_list(operand))
    term_from_list(scope, operand, term);
  else if (operand_as_number(scope, operand, &number) || operand_is_arithmetic(operand))
    term_from_single(scope, operand, term);
  else
    term_from_tensor(scope, operand, term);
  return request_ok(scope_request(scope));
}

static bool stands_for_tuple(const struct operand *index) {
  if (index->kind != OPERAND_LIST)
    return index->kind == OPERAND_TUPLE;
  for (int i = 0; i < index->item_count && index->item_count < TUPLE_LIKE_LIMIT; i++) {
    const struct operand *entry = &index->items[i];
    if (operand_is_written_list(entry) || entry->kind == OPERAND_NONE ||
        entry->kind == OPERAND_ELLIPSIS)
      return true;
  }
  return false;
}

struct tensor *indices_apply(const struct scope *scope, const struct tensor *tensor,
                             struct operand *index) {
  struct request *request = scope_request(scope);
  struct operand *indices = index;
  int count = 1;
  if (stands_for_tuple(index)) {
    indices = index->items;
    count = index->item_count;
  }
  struct index_term *terms = ARENA_NEW(request->arena, struct index_term, (size_t)count);
  for (int i = 0; i < count; i++)
    if (!term_from(scope, &indices[i], &terms[i]))
      return NULL;
  return index_apply(request, tensor, terms, count);
}
