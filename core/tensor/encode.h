/* Turning numbers into elements, with PyTorch's rounding. */
#pragma once

#include "tensor/dtype.h"

/* A number together with the kind that says which of its members holds it. */
struct typed_number {
  enum number_kind kind;
  union number number;
};

/* Writes `value` to `bytes` as one element of `dtype`, converting it as a cast of a tensor does:
 * integers wrap, and a real dtype drops the imaginary part. Returns false, and writes nothing, if
 * C++ leaves the result undefined, as it does for a NaN cast to an integer. */
bool dtype_encode(const struct dtype *dtype, struct typed_number value, void *bytes);

/* Returns whether PyTorch would accept `value` as a scalar of `dtype`, as in `t[0] = value`. */
bool dtype_holds(const struct dtype *dtype, struct typed_number value);
