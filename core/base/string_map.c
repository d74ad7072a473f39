#include "base/string_map.h"

#include "base/text.h"

#include <string.h>

struct link {
  struct link *next;
  const char *key;
  uint64_t value;
};

struct string_map string_map_create(struct arena *arena) {
  return (struct string_map){.chains = address_map_create(arena)};
}

/* An address map cannot store the key 0. */
static uint64_t hash_of(const char *key) {
  return string_hash(STRING_HASH_SEED, key, strlen(key)) | 1;
}

static struct link *find_link(struct link *link, const char *key) {
  while (link && !string_equals(link->key, key))
    link = link->next;
  return link;
}

uint64_t string_map_get(const struct string_map *map, const char *key) {
  const struct link *link = find_link(address_map_get_pointer(&map->chains, hash_of(key)), key);
  return link ? link->value : 0;
}

void string_map_put(struct string_map *map, const char *key, uint64_t value) {
  uint64_t hash = hash_of(key);
  struct link *first = address_map_get_pointer(&map->chains, hash);
  struct link *link = find_link(first, key);
  if (!link) {
    link = ARENA_NEW(map->chains.arena, struct link, 1);
    *link = (struct link){.next = first, .key = key};
    address_map_put_pointer(&map->chains, hash, link);
  }
  link->value = value;
}
