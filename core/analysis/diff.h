/* Comparing two tensors as torch.allclose does. */
#pragma once

#include "analysis/kernels.h"
#include "result/result.h"

/* Positions are in row-major order. */
struct difference {
  int64_t count;          /* how many pairs of elements were compared */
  int64_t mismatched;     /* how many of them are not close */
  int64_t first_mismatch; /* a position; means nothing if `mismatched` is 0 */
  long double largest;    /* distance; NaN if a NaN is compared with what it does not equal */
  int64_t largest_at;     /* a position; means nothing if `count` is 0 */
};

/* Compares two dense tensors of one shape, whose dtypes may differ, and fills `difference`. Returns
 * false, with the request's error set, if a read fails or the user interrupts; a mismatch is not a
 * failure. */
bool diff_run(struct request *request, const struct tensor *left, const struct tensor *right,
              struct tolerance tolerance, struct scan_means means, struct difference *difference);

/* Whether a distance at `position` replaces the largest so far. A NaN outranks every number. Of
 * equals, the first in index order wins. */
bool diff_outranks(long double distance, int64_t position, long double best, int64_t best_at);

/* Returns a distance as a real, or as an integer if it is between integers and would be rounded. */
struct typed_number diff_distance_as_number(long double distance, bool are_integers);

/* Adds `count`, `mismatched`, `first_mismatch`, `max_abs` and `max_abs_index`. */
void diff_describe(struct request *request, struct result *record, const struct tensor *left,
                   const struct tensor *right, const struct difference *difference);
