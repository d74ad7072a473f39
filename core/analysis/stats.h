/* Counts, extremes, mean and spread in one pass. */
#pragma once

#include "analysis/kernels.h"
#include "analysis/pieces.h"

/* The last four cover the finite values. A complex value counts as its magnitude. */
struct moments {
  int64_t finite, nan, inf, zeros;
  long double min, max, mean, squared_deviations;
};

struct stats {
  struct moments moments;
  struct location first_nan; /* in index order, if there is one */
  enum number_kind kind;     /* of the extremes: real, or an integer kind */
};

/* `threads` is as a scanner takes it. A null `run` is the fastest kernel. */
bool stats_compute(struct target *target, const struct tensor *tensor, int threads, kernel *run,
                   struct stats *stats);

/* About how many bytes' worth of reading a dense tensor would take. */
int64_t stats_cost(struct target *target, const struct tensor *tensor);

/* `moments.min` or `moments.max` as a number of the stats' kind. */
union number stats_extreme(const struct stats *stats, long double extreme);

/* Divides by n - 1. */
double stats_deviation(const struct stats *stats);
