#include "command/subscript.h"

#include "analysis/pieces.h"
#include "base/text.h"
#include "command/expression.h"
#include "command/literal.h"
#include "command/syntax.h"
#include "target/memory.h"
#include "tensor/elements.h"
#include "tensor/index.h"

#include <string.h>

/* PyTorch takes a shorter list of lists, given by itself, for a tuple of indices. */
enum { TUPLE_LIKE_LIMIT = 32 };

static const char *inside_of(struct target *target, const char *text) {
  return string_trim(&target->arena, text + 1, strlen(text) - 2);
}

static bool is_enclosed(const char *text, char opening) {
  return *text == opening && text[1] && !*syntax_skip(text);
}

/* `[1]`, `(1,)` or `()`, but not `(1)`. */
static bool is_sequence(struct target *target, const char *text) {
  return is_enclosed(text, '[') ||
         (is_enclosed(text, '(') &&
          (!*inside_of(target, text) || syntax_find(inside_of(target, text), ",")));
}

static bool is_none(const char *text) {
  return string_equals(text, "None") || string_equals(text, "np.newaxis") ||
         string_equals(text, "torch.newaxis");
}

static bool is_ellipsis(const char *text) {
  return string_equals(text, "...") || string_equals(text, "Ellipsis");
}

/* An integer, a bool or a tensor. */
static bool parse_value(struct target *target, const char *text, struct index_term *term) {
  struct typed_number literal;
  struct operand operand = {0};
  bool is_literal = literal_parse(text, &literal);
  if (!is_literal && !expression_resolve(target, text, &operand))
    return false;
  if (!is_literal && !operand_as_number(target, &operand, &literal)) {
    if (!operand_to_item(target, &operand))
      return false;
    if (operand.item.kind != ITEM_TENSOR)
      return target_refuse(target, "%s is not an integer or a tensor", text);
    *term = (struct index_term){TERM_TENSOR,
                                .tensor = pieces_require_dense(target, operand.item.tensor)};
    return target_ok(target);
  }
  if (!number_is_integer(literal.kind) ||
      (literal.kind != NUMBER_SIGNED && literal.number.integer < 0))
    return target_refuse(target, "%s cannot be an index: it is not a 64-bit integer", text);
  *term = (struct index_term){literal.kind == NUMBER_BOOL ? TERM_BOOL : TERM_INTEGER,
                              .start = literal.number.integer};
  return target_ok(target);
}

/* In a slice or a list, a tensor of one integer counts as that integer. */
static bool parse_integer(struct target *target, const char *text, struct index_term *term) {
  union number number;
  if (!parse_value(target, text, term) || term->kind != TERM_TENSOR)
    return target_ok(target);
  if (tensor_count(term->tensor) != 1 || !number_is_integer(tensor_number_kind(term->tensor)))
    return target_refuse(target, "%s is not a single integer", text);
  elements_read_flat(target, term->tensor, 0, 1, &number);
  *term = (struct index_term){term->tensor->dtype->kind == NUMBER_BOOL ? TERM_BOOL : TERM_INTEGER,
                              .start = number.integer};
  return target_ok(target);
}

static bool parse_slice(struct target *target, const char *text, struct index_term *term) {
  struct words bounds = syntax_split(&target->arena, text, ':');
  *term = (struct index_term){TERM_SLICE, 0, INT64_MAX, .step = 1};
  int64_t *fields[] = {&term->start, &term->stop, &term->step};
  if (bounds.count > 3)
    return target_refuse(target, "%s has too many colons for a slice; put C++ names in parentheses",
                         text);
  for (int i = 0; i < bounds.count; i++) {
    struct index_term bound = {0};
    if (!*bounds.items[i] || is_none(bounds.items[i]))
      continue;
    if (!parse_integer(target, bounds.items[i], &bound))
      return false;
    *fields[i] = bound.start;
  }
  return true;
}

struct list {
  int rank; /* -1 until a number or an empty list is reached */
  int64_t sizes[RANK_LIMIT], *values, count;
  bool has_integers;
};

static bool parse_list(struct target *target, const char *text, int depth, struct list *list) {
  bool is_leaf = !is_sequence(target, text);
  struct words entries =
      is_leaf ? (struct words){0} : syntax_split_list(&target->arena, inside_of(target, text));
  if (list->rank < 0 && depth < RANK_LIMIT) {
    list->sizes[depth] = entries.count;
    list->rank = is_leaf ? depth : entries.count ? -1 : depth + 1;
  }
  bool fits = is_leaf ? depth == list->rank
                      : depth < RANK_LIMIT && (list->rank < 0 || depth < list->rank) &&
                            entries.count == list->sizes[depth];
  if (!fits)
    return target_refuse(target, "the lists in an index must nest evenly, and %s does not", text);
  struct index_term value = {0};
  if (is_leaf && parse_integer(target, text, &value)) {
    list->values[list->count++] = value.start;
    list->has_integers |= value.kind == TERM_INTEGER;
  }
  for (int i = 0; i < entries.count && target_ok(target); i++)
    parse_list(target, entries.items[i], depth + 1, list);
  return target_ok(target);
}

static bool parse_term(struct target *target, const char *text, struct index_term *term) {
  if (is_none(text) || is_ellipsis(text)) {
    term->kind = is_none(text) ? TERM_NEW_AXIS : TERM_ELLIPSIS;
    return true;
  }
  if (syntax_find(text, ":"))
    return parse_slice(target, text, term);
  if (!is_sequence(target, text))
    return parse_value(target, text, term);
  struct list list = {-1, .values = ARENA_NEW(&target->arena, int64_t, strlen(text))};
  if (!parse_list(target, text, 0, &list))
    return false;
  uint64_t data = memory_lend(target, list.values, strlen(text) * sizeof *list.values);
  struct tensor *tensor = tensor_over(target, dtype_named("int64"), data, list.rank, list.sizes);
  if (list.count > 0 && !list.has_integers) /* a mask: the low byte of each */
    tensor->dtype = dtype_named("bool");
  *term = (struct index_term){TERM_TENSOR, .tensor = tensor};
  return true;
}

static bool stands_for_tuple(struct target *target, const char *text) {
  if (!is_sequence(target, text) || *text == '(')
    return is_sequence(target, text);
  struct words entries = syntax_split_list(&target->arena, inside_of(target, text));
  for (int i = 0; i < entries.count && entries.count < TUPLE_LIKE_LIMIT; i++)
    if (is_sequence(target, entries.items[i]) || is_none(entries.items[i]) ||
        is_ellipsis(entries.items[i]))
      return true;
  return false;
}

struct tensor *subscript_apply(struct target *target, const struct tensor *tensor,
                               const char *inside) {
  if (!*inside)
    error_set(&target->error, ERROR_REFUSED, "there is no index between the brackets");
  struct words entries = syntax_split_list(
      &target->arena, stands_for_tuple(target, inside) ? inside_of(target, inside) : inside);
  struct index_term *terms = ARENA_NEW(&target->arena, struct index_term, (size_t)entries.count);
  for (int i = 0; i < entries.count && target_ok(target); i++)
    parse_term(target, entries.items[i], &terms[i]);
  return target_ok(target) ? index_apply(target, tensor, terms, entries.count) : NULL;
}
