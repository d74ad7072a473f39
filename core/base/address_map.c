#include "base/address_map.h"

struct address_map_slot {
  uint64_t key; /* 0 while the slot is free */
  uint64_t value;
};

enum { FIRST_CAPACITY = 32 };

struct address_map address_map_create(struct arena *arena) {
  return (struct address_map){.arena = arena};
}

/* The slot that has `key`, or else the free one that it would take. */
static struct address_map_slot *find_slot(const struct address_map *map, uint64_t key) {
  const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
  size_t mask = map->capacity - 1;
  size_t place = (key * golden_ratio >> 32) & mask;
  while (map->slots[place].key && map->slots[place].key != key)
    place = (place + 1) & mask;
  return &map->slots[place];
}

uint64_t address_map_get(const struct address_map *map, uint64_t key) {
  return map->count ? find_slot(map, key)->value : 0;
}

static void grow(struct address_map *map) {
  struct address_map old = *map;
  map->capacity = old.capacity ? 4 * old.capacity : FIRST_CAPACITY;
  map->slots = ARENA_NEW(map->arena, struct address_map_slot, map->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i].key)
      *find_slot(map, old.slots[i].key) = old.slots[i];
}

void address_map_put(struct address_map *map, uint64_t key, uint64_t value) {
  if (!key)
    return;
  if (2 * map->count >= map->capacity)
    grow(map);
  struct address_map_slot *slot = find_slot(map, key);
  if (!slot->key)
    map->count++;
  *slot = (struct address_map_slot){.key = key, .value = value};
}

bool address_map_mark(struct address_map *map, uint64_t key) {
  if (!key || address_map_get(map, key))
    return false;
  address_map_put(map, key, true);
  return true;
}
