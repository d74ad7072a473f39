/* A hash table from strings to numbers, which grows in an arena. Nothing is ever removed. */
#pragma once

#include "base/address_map.h"

struct string_map {
  struct address_map chains; /* by hash */
};

struct string_map string_map_create(struct arena *arena);

/* Returns the number that is stored for `key`, or 0 if there is none. */
uint64_t string_map_get(const struct string_map *map, const char *key);

/* Stores `value` for `key`, in place of any earlier one. The key is not copied. */
void string_map_put(struct string_map *map, const char *key, uint64_t value);

static inline void *string_map_get_pointer(const struct string_map *map, const char *key) {
  return (void *)(uintptr_t)string_map_get(map, key);
}

static inline void string_map_put_pointer(struct string_map *map, const char *key,
                                          const void *value) {
  string_map_put(map, key, (uintptr_t)value);
}
