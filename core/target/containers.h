/* Looking through pointers, smart pointers and libstdc++'s containers. No is never an error. */
#pragma once

#include "target/types.h"

/* Elements one after another. */
struct span {
  struct value first;
  uint64_t bytes;
  bool is_bounded; /* `bytes` is known */
  bool is_inside;  /* an array, whose size is its type's */
};

/* Replaces a pointer, std::unique_ptr, std::shared_ptr or c10::intrusive_ptr with its pointee. */
bool value_follow(struct target *target, struct value *value);

/* What one of those, an array, a std::array, a std::vector or a std::span refers to. */
bool value_span(struct target *target, struct value value, struct span *span);

/* Fills `numbers` from the start of a span. False if it is no span of integers, or too short. */
bool value_integers(struct target *target, struct value value, int count, int64_t *numbers);
