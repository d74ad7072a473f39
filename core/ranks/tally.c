#include "ranks/tally.h"

#include "base/numbers.h"

#include <stdlib.h>

struct tally tally_create(struct arena *arena) {
  return (struct tally){.by_key = string_map_create(arena),
                        .groups = array_create(arena, sizeof(struct tally_group *))};
}

struct tally_group *tally_add(struct tally *tally, const char *key, int64_t position) {
  struct arena *arena = tally->groups.arena;
  struct tally_group *group = string_map_get_pointer(&tally->by_key, key);
  if (!group) {
    group = ARENA_NEW(arena, struct tally_group, 1);
    *group = (struct tally_group){.key = arena_format(arena, "%s", key),
                                  .positions = array_create(arena, sizeof position)};
    string_map_put_pointer(&tally->by_key, group->key, group);
    array_append(&tally->groups, (const void *)&group, 1);
  }
  const struct array *positions = &group->positions;
  if (positions->count == 0 ||
      ((const int64_t *)positions->items)[positions->count - 1] != position)
    array_append(&group->positions, &position, 1);
  return group;
}

struct tally *tally_inside(struct tally_group *group) {
  if (!group->details) {
    struct tally *inner = ARENA_NEW(group->positions.arena, struct tally, 1);
    *inner = tally_create(group->positions.arena);
    group->details = inner;
  }
  return group->details;
}

static int by_size(const void *left, const void *right) {
  const struct tally_group *a = *(const struct tally_group *const *)left;
  const struct tally_group *b = *(const struct tally_group *const *)right;
  if (a->positions.count != b->positions.count)
    return COMPARE(b->positions.count, a->positions.count);
  return COMPARE(tally_first_position(a), tally_first_position(b));
}

void tally_sort(struct tally *tally) {
  qsort(tally->groups.items, tally->groups.count, tally->groups.item_size, by_size);
}
