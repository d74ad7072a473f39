/* An array that grows in an arena. */
#pragma once

#include "base/arena.h"

struct array {
  struct arena *arena;
  size_t item_size;
  void *items; /* moves as the array grows; never null */
  size_t count, capacity;
};

struct array array_create(struct arena *arena, size_t item_size);

/* Copies `count` items onto the end. */
void array_append(struct array *array, const void *items, size_t count);
