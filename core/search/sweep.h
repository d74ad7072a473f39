/* Looking through all of a program's own memory for polymorphic objects of some kind.
 *
 * Most of that memory is usually the objects' data, which need not be read once its object has been
 * found. So the sweep goes first where there seem to be objects, and puts off the rest. That
 * decides only the order: each byte is either read in the end, or was never written, or is known
 * data. A library's initialised data counts as that too, since no allocator gives it out. */
#pragma once

#include "adapters/family.h"

struct sweep_plan {
  const struct regions *regions;
  const struct object_filter *filter;
  int threads; /* the most to use, or 0 for one on each processor */
  /* Given a candidate that is large, returns memory that is sure to be its data, or an empty range.
   * It runs on the calling thread, and may be null. */
  struct address_range (*data_of)(void *context, uint64_t candidate);
  /* Returns addresses where objects are likely to be, in the request's arena. It is asked at most
   * once, if much memory is left and there is no sign of where to look. It may be null. */
  struct array (*guess)(void *context);
  void *context;
};

struct candidates {
  uint64_t *addresses; /* in order */
  size_t count;
  uint64_t unread_bytes; /* of the regions, which the space did not give */
};

/* Finds each aligned place in the regions that starts with what could be a vtable pointer and
 * passes the filter. The result is in `arena`, and does not depend on the number of threads. The
 * only errors are an interrupt and running out of memory. */
struct candidates sweep_run(struct program *program, const struct sweep_plan *plan,
                            struct arena *arena);
