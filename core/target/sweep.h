/* Looking through all of the program's own memory for polymorphic objects of some kind. */
#pragma once

#include "target/regions.h"

struct sweep {
  size_t object_size;
  /* A quick test of an object's bytes, on any thread. */
  bool (*is_plausible)(const void *context, const unsigned char *object);
  const void *context;
  int threads; /* at most; 0 for one on each processor */
};

struct candidates {
  uint64_t *addresses; /* in order */
  size_t count;
  uint64_t missing_bytes; /* of memory that should have been there */
};

struct candidates sweep_run(struct target *target, const struct regions *regions,
                            const struct sweep *sweep);
