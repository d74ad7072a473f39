/* How the finite values are spread between their extremes. */
#pragma once

#include "analysis/stats.h"

enum { BIN_LIMIT = 10 };

/* Bin N starts at `min + N * width`. The last one includes the maximum. */
struct histogram {
  int bins;
  long double min, width;
  int64_t counts[BIN_LIMIT];
};

/* A second pass. The stats must have a finite value. */
bool histogram_compute(struct target *target, const struct tensor *tensor, int threads,
                       const struct stats *stats, struct histogram *histogram);
