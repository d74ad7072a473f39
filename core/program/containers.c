#include "program/containers.h"

#include "base/text.h"

enum { NESTING_LIMIT = 8 };

static bool is_a(struct value value, const char *start_of_name) {
  return string_starts_with(value.type->name, start_of_name);
}

/* A tuple's members all have one name, each in a base that has its position in its own. */
static bool find_tuple_head(struct program *program, struct value value, int position, int nesting,
                            struct value *head) {
  int64_t own_position;
  if (is_a(value, "std::_Head_base<"))
    return type_argument_number(program, value.type, 0, &own_position) &&
           own_position == position && value_member(program, value, "_M_head_impl", head);
  if (value.type->kind != TL_TYPE_STRUCT || nesting >= NESTING_LIMIT + position)
    return false;
  const struct member *members = type_members(program, value.type);
  for (uint32_t i = 0; i < value.type->member_count; i++) {
    struct value inner = value_beside(value, type_from_handle(program, members[i].type),
                                      (uint64_t)members[i].position / 8);
    if (find_tuple_head(program, inner, position, nesting + 1, head))
      return true;
  }
  return false;
}

bool value_tuple_element(struct program *program, struct value tuple, int position,
                         struct value *element) {
  return find_tuple_head(program, tuple, position, 0, element);
}

bool value_follow(struct program *program, struct value *value) {
  struct value pointer = *value;
  if (is_a(*value, "std::shared_ptr<") || is_a(*value, "c10::intrusive_ptr<"))
    value_member(program, *value, "target_|_M_ptr", &pointer);
  else if (is_a(*value, "std::unique_ptr<"))
    value_tuple_element(program, *value, 0, &pointer); /* the second is the deleter */
  if (pointer.type->kind != TL_TYPE_POINTER)
    return false;
  *value = value_target(program, pointer);
  return true;
}

static bool span_of_array(struct program *program, struct value array, struct span *span) {
  int64_t length;
  if (is_a(array, "std::array<") && type_argument_number(program, array.type, 1, &length) &&
      length == 0) { /* it has no array inside */
    *span = (struct span){.first = value_beside(array, type_argument(program, array.type, 0), 0),
                          .is_bounded = true,
                          .is_inside = true};
    return true;
  }
  if (is_a(array, "std::array<"))
    value_member(program, array, "_M_elems", &array);
  if (array.type->kind != TL_TYPE_ARRAY)
    return false;
  *span = (struct span){.first = value_beside(array, type_target(program, array.type), 0),
                        .bytes = array.type->size,
                        .is_bounded = array.type->size > 0,
                        .is_inside = true};
  return true;
}

/* A std::vector<bool> packs its elements into bits. */
static bool span_of_vector(struct program *program, struct value vector, struct span *span) {
  struct value first;
  struct value end;
  if (!is_a(vector, "std::vector<") || is_a(vector, "std::vector<bool") ||
      !value_member(program, vector, "~_M_finish", &end) ||
      !value_member(program, vector, "~_M_start", &first) || !value_follow(program, &first))
    return false;
  *span = (struct span){
      .first = first, .bytes = value_word(program, end) - first.address, .is_bounded = true};
  return true;
}

static bool span_of_std_span(struct program *program, struct value view, struct span *span) {
  struct value first;
  if (!is_a(view, "std::span<") || !value_member(program, view, "_M_ptr", &first) ||
      !value_follow(program, &first))
    return false;
  struct value extent;
  int64_t count = 0;
  if (value_member(program, view, "_M_extent._M_extent_value", &extent))
    count = value_integer(program, extent);
  else /* its length is fixed */
    type_argument_number(program, view.type, 1, &count);
  *span = (struct span){
      .first = first, .bytes = (uint64_t)count * first.type->size, .is_bounded = true};
  return true;
}

bool value_span(struct program *program, struct value value, struct span *span) {
  if (span_of_array(program, value, span) || span_of_vector(program, value, span) ||
      span_of_std_span(program, value, span))
    return true;
  if (!value_follow(program, &value))
    return false;
  *span = (struct span){.first = value};
  return true;
}

bool span_integers(struct program *program, const struct span *span, int count, int64_t *numbers) {
  struct type *element = span->first.type;
  if (!value_is_integer(span->first) ||
      (span->is_bounded && span->bytes / element->size < (uint64_t)count))
    return false;
  for (int i = 0; i < count; i++)
    numbers[i] =
        value_integer(program, value_beside(span->first, element, (uint64_t)i * element->size));
  return true;
}

bool value_integers(struct program *program, struct value value, int count, int64_t *numbers) {
  struct span span;
  return count == 0 ||
         (value_span(program, value, &span) && span_integers(program, &span, count, numbers));
}
