/* A hash table from addresses to numbers, which grows in an arena. Nothing is ever removed. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct address_map {
  struct arena *arena;
  struct address_map_slot *slots;
  size_t count, capacity;
};

struct address_map address_map_create(struct arena *arena);

/* Returns the number that is stored for `key`, or 0 if there is none. */
uint64_t address_map_get(const struct address_map *map, uint64_t key);

/* Stores `value` for `key`, in place of any earlier one. The key 0 is never stored. */
void address_map_put(struct address_map *map, uint64_t key, uint64_t value);

/* For a map that is a set. Adds `key`, and returns whether it is new. The key 0 never is. */
bool address_map_mark(struct address_map *map, uint64_t key);

/* Getting and putting, for a map whose numbers are pointers of our own. */
static inline void *address_map_get_pointer(const struct address_map *map, uint64_t key) {
  return (void *)(uintptr_t)address_map_get(map, key);
}

static inline void address_map_put_pointer(struct address_map *map, uint64_t key,
                                           const void *value) {
  address_map_put(map, key, (uintptr_t)value);
}
