/* Reads the parts of a description that stand for several things: the elements, the sizes and the
 * strides. Each function fails as those of path.h do. */
#pragma once

#include "adapters/described/path.h"

enum { ANY_COUNT = -1 };

/* Outside the program's memory, 0 is an address like any other. */
static inline bool span_is_null(const struct span *span) {
  return span->first.address == 0 && span->first.space->is_program_memory;
}

/* Returns where the elements are, by the value of `data`. */
struct span container_read_data(struct reading *reading, const struct yaml_node *node);

/* Reads sizes or strides into `numbers`, and returns how many there are. `expected` is ANY_COUNT
 * for sizes, and the rank for strides. An object may go without strides, which gives ANY_COUNT. */
int container_read_numbers(struct reading *reading, const struct yaml_node *node, int expected,
                           int64_t *numbers);
