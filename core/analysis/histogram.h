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

/* Fills `histogram`, which takes a second reading unless the stats have counted the bytes. `stats`
 * must be what stats_compute gave for the tensor, with at least one finite value. The bins of
 * integers have a whole width. Returns false, with the request's error set, if a read fails or the
 * user interrupts. */
bool histogram_compute(struct request *request, const struct tensor *tensor,
                       struct scan_means means, const struct stats *stats,
                       struct histogram *histogram);
