/* Comparing any number of tensors that should be the same. Each is read once, a block at a time,
 * and only one block of the first is kept beside that of another. */
#pragma once

#include "analysis/kernels.h"
#include "base/digest.h"
#include "tensor/tensor.h"

struct spread {
  /* One for each tensor, in the request's arena. Two are equal if those tensors have the same bits.
   * They mean nothing outside this comparison. */
  struct digest *marks;
  bool any_differ;
  /* The largest distance between any two at one position, if any differ. It is a NaN where some
   * have one and others do not. For complex numbers it is the diagonal of the box around them. */
  long double largest;
  int64_t largest_at; /* the first such position, in row-major order */

  /* If one could not be read, the rest means nothing. */
  const char *why_unread; /* null if all were read */
  size_t unread;          /* its place */
};

/* Compares `count` dense tensors that have one shape, and one dtype as blocks_dtype gives it.
 * Returns false if the request has an error. */
bool spread_measure(struct request *request, const struct tensor *const *tensors, size_t count,
                    struct scan_means means, struct spread *spread);
