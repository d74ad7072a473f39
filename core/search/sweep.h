/* Looking through all of a program's own memory for polymorphic objects of some kind. */
#pragma once

#include "adapters/family.h"

struct candidates {
  uint64_t *addresses; /* in order, in the request's arena */
  size_t count;
  uint64_t unread_bytes; /* of the regions, which the space did not give */
};

/* Finds each aligned place in `regions` that starts with what could be a vtable pointer and passes
 * `filter`. Pages that were never written are skipped. `threads` is the most to use, or 0 for one
 * on each processor. The only errors are an interrupt and running out of memory. */
struct candidates sweep_run(struct program *program, const struct regions *regions,
                            const struct object_filter *filter, int threads);
