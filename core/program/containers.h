/* Looking through pointers, smart pointers and libstdc++'s containers, by their members and with no
 * help from the debugger's printers.
 *
 * Each function returns false, and sets no error, for a value of another kind. A read that fails
 * sets the request's error as usual. */
#pragma once

#include "program/values.h"

/* Elements one after another. */
struct span {
  struct value first;
  uint64_t bytes;
  bool is_bounded; /* `bytes` is known, as it is not for a pointer */
  bool is_inside;  /* the elements lie in the object itself: an array or a std::array */
};

/* Finds the element at `position` of a std::tuple, unless its type is empty. */
bool value_tuple_element(struct program *program, struct value tuple, int position,
                         struct value *element);

/* Replaces a pointer, std::unique_ptr, std::shared_ptr or c10::intrusive_ptr with its pointee. */
bool value_follow(struct program *program, struct value *value);

/* What one of those, an array, a std::array, a std::vector or a std::span refers to. */
bool value_span(struct program *program, struct value value, struct span *span);

/* Fills `numbers` from the start of a span of integers. Also false if it has fewer than `count`. */
bool span_integers(struct program *program, const struct span *span, int count, int64_t *numbers);
bool value_integers(struct program *program, struct value value, int count, int64_t *numbers);
