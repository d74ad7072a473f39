/* How the finite values are spread between their extremes. */
#pragma once

#include "analysis/stats.h"

enum { BIN_LIMIT = 10 };

/* No two bins have the same start. The last one includes the maximum. */
struct histogram {
  int bins;
  long double starts[BIN_LIMIT];
  long double width; /* that they were cut to */
  int64_t counts[BIN_LIMIT];
};

/* Reads the tensor a second time and fills `histogram`. `stats` must be what stats_compute gave for
 * it, with at least one finite value, and `threads` is as for that function. The bins of integers
 * have a whole width. Returns false, with the request's error set, if a read fails or the user
 * interrupts. */
bool histogram_compute(struct request *request, const struct tensor *tensor, int threads,
                       const struct stats *stats, struct histogram *histogram);
