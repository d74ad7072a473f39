/* Looking for NaNs and infinities in one tensor among many, where one that cannot be read must not
 * end the work. */
#pragma once

#include "result/result.h"
#include "search/census.h"

struct nonfinite_count {
  int64_t nan, inf;
  int64_t negative_inf; /* how many of `inf` are below zero */
  bool has_range;       /* it has finite floating-point values */
  double least, most;   /* of those */
  /* Both are null unless the counts may be short of the truth. The first is in the request's
   * `results`, and the second is a constant. */
  const char *why_unchecked, *remedy;
};

/* A tensor that has no floating-point values counts as clean. One whose values exist, but cannot be
 * read or vouched for, makes the answer partial. The only error is an interrupt. */
struct nonfinite_count nonfinite_count(const struct census *census,
                                       const struct census_entry *entry, int threads);

/* The same for a tensor that need be in no census. */
struct nonfinite_count nonfinite_count_object(struct program *program, const struct family *family,
                                              uint64_t object, int threads);

/* The same for a descriptor. A quantized one is scanned too, since its scales may not be finite. */
struct nonfinite_count nonfinite_count_tensor(struct request *request, const struct tensor *tensor,
                                              int threads);

static inline bool nonfinite_any(const struct nonfinite_count *count) {
  return count->nan > 0 || count->inf > 0;
}

/* Whether it has some, and only -inf, as a mask does. */
static inline bool nonfinite_is_like_mask(const struct nonfinite_count *count) {
  return count->nan == 0 && count->inf > 0 && count->inf == count->negative_inf;
}

/* Adds `nan`, `inf` and `negative_inf`. */
void nonfinite_describe(struct result *record, const struct nonfinite_count *count);

/* Returns words for what it has, such as `3 NaNs and 1 infinity`, in `arena`. */
const char *nonfinite_words(struct arena *arena, const struct nonfinite_count *count);
