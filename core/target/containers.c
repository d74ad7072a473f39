#include "target/containers.h"

#include "base/text.h"
#include "target/memory.h"

enum { NESTING_LIMIT = 8 };

static bool is_a(struct value value, const char *template) {
  return string_starts_with(value.type->name, template);
}

/* A unique_ptr is a tuple whose two members have one name. The second is the deleter. */
static bool find_tuple_head(struct target *target, struct value value, int nesting,
                            struct value *head) {
  if (is_a(value, "std::_Head_base<0"))
    return value_member(target, value, "_M_head_impl", head);
  bool is_open = value.type->kind == TL_TYPE_STRUCT && nesting < NESTING_LIMIT;
  for (uint32_t i = 0; is_open && i < value.type->member_count; i++) {
    const struct member *member = &type_members(target, value.type)[i];
    struct value inner = {type_from_handle(target, member->type),
                          value.address + (uint64_t)member->position / 8};
    if (find_tuple_head(target, inner, nesting + 1, head))
      return true;
  }
  return false;
}

bool value_follow(struct target *target, struct value *value) {
  struct value pointer = *value;
  if (is_a(*value, "std::shared_ptr<") || is_a(*value, "c10::intrusive_ptr<"))
    value_member(target, *value, "target_|_M_ptr", &pointer);
  else if (is_a(*value, "std::unique_ptr<"))
    find_tuple_head(target, *value, 0, &pointer);
  if (pointer.type->kind == TL_TYPE_POINTER)
    *value = value_target(target, pointer);
  return pointer.type->kind == TL_TYPE_POINTER;
}

static uint64_t bytes_of_std_span(struct target *target, struct value value, struct value first) {
  struct value extent;
  int64_t count = 0;
  if (value_member(target, value, "_M_extent._M_extent_value", &extent))
    count = value_integer(target, extent);
  else
    type_argument_number(target, value.type, 1, &count);
  return (uint64_t)count * first.type->size;
}

bool value_span(struct target *target, struct value value, struct span *span) {
  struct value start = value, end;
  if (is_a(value, "std::array<"))
    value_member(target, value, "_M_elems", &start);
  if (start.type->kind == TL_TYPE_ARRAY) {
    *span = (struct span){{type_target(target, start.type), start.address},
                          start.type->size,
                          start.type->size > 0,
                          true};
    return true;
  }
  bool is_vector = is_a(value, "std::vector<") && !is_a(value, "std::vector<bool") &&
                   value_member(target, value, "~_M_finish", &end) &&
                   value_member(target, value, "~_M_start", &start);
  bool is_std_span = is_a(value, "std::span<") && value_member(target, value, "_M_ptr", &start);
  if (!value_follow(target, &start))
    return false;
  *span = (struct span){start,
                        is_vector     ? memory_word(target, end.address) - start.address
                        : is_std_span ? bytes_of_std_span(target, value, start)
                                      : 0,
                        is_vector || is_std_span, false};
  return true;
}

bool value_integers(struct target *target, struct value value, int count, int64_t *numbers) {
  struct span span;
  if (count == 0)
    return true;
  if (!value_span(target, value, &span) || !value_is_integer(span.first) ||
      (span.is_bounded && span.bytes / span.first.type->size < (uint64_t)count))
    return false;
  for (int i = 0; i < count; i++, span.first.address += span.first.type->size)
    numbers[i] = value_integer(target, span.first);
  return true;
}
