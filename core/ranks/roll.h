/* The programs of a job that were given, in their order, and how to call them. */
#pragma once

#include "adapters/rank.h"
#include "ranks/tally.h"
#include "result/result.h"

/* No job is believed to have more ranks. */
enum { WORLD_SIZE_LIMIT = 1 << 20 };

struct participant {
  const char *label;   /* printable: a file's name, or `pid 12` */
  const char *command; /* what a command follows in a shell, to look at it; may be null */
  struct rank rank;
  const char *why_left_out; /* null if it takes part */
  bool has_failed;          /* that is because it could not be read */
};

struct roll {
  struct arena *arena;
  struct array members;
  struct address_map holders; /* how many of those that take part have each rank, by rank + 1 */
};

struct roll roll_create(struct arena *arena);

/* Adds a member, whose texts must last, and returns its position. A DataLoader's worker and a
 * launcher are left out. */
int64_t roll_add(struct roll *roll, struct participant member);

static inline const struct participant *roll_at(const struct roll *roll, int64_t position) {
  return (const struct participant *)roll->members.items + position;
}

/* Returns words for the members at these positions, such as `ranks 0, 1, 3`. One with no rank, or
 * whose rank another has too, goes by its label. A long list is cut. */
const char *roll_name(const struct roll *roll, const struct array *positions);

/* Adds `subjects`, with a row for each member, and `absent_ranks`. The details get `remarks`:
 * sentences about those that are left out, absent or there twice. */
void roll_describe(const struct roll *roll, struct result *result);

/* Makes each key of the tally a note of the request, after the name of those that it is about. */
void roll_add_notes(const struct roll *roll, const struct tally *notes, struct request *request);

/* Sorts an array of int64_t, and returns it as `0, 1, 3` or `0-511, 513`. A long list is cut. */
const char *roll_numbers_text(struct arena *arena, struct array *numbers);
