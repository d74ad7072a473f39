/* Comparing two tensors as torch.allclose does. */
#pragma once

#include "tensor/tensor.h"

struct tolerance {
  double relative, absolute;
  bool equal_nan;
};

/* Positions are in row-major order, and mean nothing while their count is 0. */
struct difference {
  int64_t count, mismatched, first_mismatch;
  double largest; /* NaN if a NaN is compared with anything that it does not equal */
  int64_t largest_at;
};

/* Both are dense and of one shape. */
bool diff_run(struct target *target, const struct tensor *left, const struct tensor *right,
              struct tolerance tolerance, int threads, struct difference *difference);
