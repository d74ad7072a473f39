#include "search/python_index.h"

#include "base/numbers.h"

/* The slot that has `object`, or else the free one that it would take. Objects of one page get
 * neighbouring slots, so that going through a list does not leap about in memory. */
static uint32_t *find_slot(const struct python_index *index, uint64_t object) {
  enum { PAGE_BITS = 12, LEAST_OBJECT_BITS = 5 };
  const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
  size_t place = ((object >> PAGE_BITS) * golden_ratio >> 32) + (object >> LEAST_OBJECT_BITS);
  uint32_t *slot = &index->slots[place & index->mask];
  while (*slot && index->entries[*slot - 1].python_object != object)
    slot = &index->slots[++place & index->mask];
  return slot;
}

struct python_index python_index_create(struct arena *arena, const struct census *census) {
  size_t count = MIN(census->count, UINT32_MAX);
  size_t capacity = 1;
  while (capacity <= 2 * count)
    capacity *= 2;
  struct python_index index = {.entries = census->entries,
                               .slots = ARENA_NEW(arena, uint32_t, capacity),
                               .mask = capacity - 1};
  for (size_t i = 0; i < count; i++)
    if (census->entries[i].python_object)
      *find_slot(&index, census->entries[i].python_object) = (uint32_t)i + 1;
  return index;
}

const struct census_entry *python_index_find(const struct python_index *index, uint64_t object) {
  uint32_t place = index->slots ? *find_slot(index, object) : 0;
  return place ? &index->entries[place - 1] : NULL;
}
