/* Looking for NaNs and infinities in one tensor of a census, for `tensor list --nonfinite`. */
#pragma once

#include "search/census.h"

struct nonfinite_count {
  int64_t nan, inf;
  int64_t negative_inf; /* how many of `inf` are below zero */
  /* Both are null unless the counts may be short of the truth. The first is in the request's
   * `results`, and the second is a constant. */
  const char *why_unchecked, *remedy;
};

/* A tensor that has no floating-point values counts as clean. One whose values exist, but cannot be
 * read or vouched for, makes the answer partial. The only error is an interrupt. */
struct nonfinite_count nonfinite_count(const struct census *census,
                                       const struct census_entry *entry, int threads);
