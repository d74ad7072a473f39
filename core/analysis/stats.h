/* Counts, extremes, mean and spread in one pass. A complex value counts as its magnitude. */
#pragma once

#include "analysis/decoder.h"
#include "tensor/dense_parts.h"

struct moments {
  int64_t finite, nan, inf, zeros; /* how many elements are of each sort; zeros are also finite */
  int64_t negative_inf;            /* how many of `inf` are below zero */
  /* These cover only the finite values, and mean nothing if there are none. */
  long double min, max;
  /* The mean is their sum. It is kept in two parts, so that a large one hides no small spread. */
  long double origin, mean_offset;
  long double squared_deviations; /* the sum of the squared distances from the mean */
};

struct stats {
  struct moments moments;
  struct location first_nan; /* in index order, if there is one */
  enum number_kind kind;     /* of the extremes: real, or an integer kind */
  /* A dtype of one byte may be summed up by counting how often each byte occurs. */
  const struct dtype *counted; /* null unless it was */
  int64_t byte_counts[BYTE_VALUES];
};

/* Reads all of a tensor of any form, and fills `stats`. Returns false, with the request's error
 * set, if the tensor has no values, a read fails or the user interrupts. */
bool stats_compute(struct request *request, const struct tensor *tensor, struct scan_means means,
                   struct stats *stats);

/* Estimates the work of stats_compute on a dense tensor, as the number of consecutive bytes that
 * would take as long to read. Reads no memory. */
int64_t stats_cost(struct request *request, const struct tensor *tensor);

/* Returns `extreme`, which is `moments.min` or `moments.max`, as a number of the stats' kind. */
union number stats_extreme(const struct stats *stats, long double extreme);

/* Returns the mean of the finite values, of which there must be one. */
double stats_mean(const struct stats *stats);

/* Returns the standard deviation of the finite values. It divides by n - 1, as PyTorch does, so it
 * means nothing unless there are at least two. */
double stats_deviation(const struct stats *stats);
