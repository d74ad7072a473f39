/* Sorting the programs of a job into groups that say the same thing. A program is known by its
 * position among those that were given. */
#pragma once

#include "base/array.h"
#include "base/string_map.h"

struct tally_group {
  const char *key;
  struct array positions; /* of int64_t, in the order in which they were added */
  void *details;          /* the caller's own; it starts as null */
};

struct tally {
  struct string_map by_key;
  struct array groups; /* of pointers, in the order in which they began */
};

struct tally tally_create(struct arena *arena);

/* Adds a position to the group of `key`, unless it is the last one there, and returns that group.
 * The key is copied if it is new. */
struct tally_group *tally_add(struct tally *tally, const char *key, int64_t position);

/* For a group whose details are a tally of their own. Returns that, which starts empty. */
struct tally *tally_inside(struct tally_group *group);

/* Puts the largest group first. Of equals, the one with the lowest position goes first. */
void tally_sort(struct tally *tally);

static inline struct tally_group *tally_at(const struct tally *tally, size_t place) {
  return ((struct tally_group **)tally->groups.items)[place];
}

static inline int64_t tally_first_position(const struct tally_group *group) {
  return *(const int64_t *)group->positions.items;
}
