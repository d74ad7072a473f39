/* From a Python object to the entry of a census that claims it. It reads no memory, and is small
 * enough for millions. */
#pragma once

#include "search/census.h"

struct python_index {
  const struct census_entry *entries;
  uint32_t *slots; /* 1 + a place in `entries`; 0 for a free slot */
  size_t mask;
};

/* It covers the entries that the census has now, and is in `arena`. */
struct python_index python_index_create(struct arena *arena, const struct census *census);

/* Returns null if no entry claims the object. */
const struct census_entry *python_index_find(const struct python_index *index, uint64_t object);
