/* One pass over every element, on several threads. Blocks are cut, and their results merged, in
 * an order that does not depend on how many threads there are, so neither does the answer. */
#pragma once

#include "analysis/order.h"

enum { CHUNK_LIMIT = 8192 };

/* Consecutive elements of `walk`: few enough to decode on the stack. */
struct chunk {
  const struct dtype *dtypes[INPUT_LIMIT];
  const void *bytes[INPUT_LIMIT];
  const struct walk *walk;
  int64_t first;
  size_t count;
};

struct scanner {
  const char *work; /* for progress reports */
  int threads;      /* at most; 0 for as many as there are processors */
  size_t result_size;
  /* Adds a chunk to its block's result, which starts as zeros. Runs on any thread. */
  void (*visit)(void *context, const struct chunk *chunk, void *result);
  /* Runs on the calling thread, for each block in order. May be null. */
  void (*merge)(void *context, const void *result);
  void *context;
};

bool scan_run(struct target *target, const struct order *order, const struct scanner *scanner);
