#include "base/array.h"

#include <string.h>

enum { FIRST_CAPACITY = 4 };

struct array array_create(struct arena *arena, size_t item_size) {
  return (struct array){.arena = arena,
                        .item_size = item_size,
                        .items = arena_alloc(arena, FIRST_CAPACITY, item_size),
                        .capacity = FIRST_CAPACITY};
}

void array_append(struct array *array, const void *items, size_t count) {
  size_t used_bytes = array->count * array->item_size;
  if (array->count + count > array->capacity) {
    array->capacity = 2 * (array->count + count);
    void *larger = arena_alloc(array->arena, array->capacity, array->item_size);
    array->items = memcpy(larger, array->items, used_bytes);
  }
  memcpy((char *)array->items + used_bytes, items, count * array->item_size);
  array->count += count;
}
