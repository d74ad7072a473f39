/* Whether the ranks of a job are at the same step, by the counters that each of them has. */
#pragma once

#include "ranks/roll.h"
#include "ranks/tally.h"

struct steps {
  struct tally counters; /* by name; each one's details are a tally by value */
};

struct steps steps_create(struct arena *arena);

/* Records a member's counter. `name` is printable, and is copied. */
void steps_add(struct steps *steps, int64_t position, const char *name, int64_t value);

/* Adds `same_step`, which is null unless two members have a counter in common, and `steps`: the
 * counters that they have in common. One on which they differ has the detail `text`. */
void steps_describe(const struct steps *steps, const struct roll *roll, struct result *result);
