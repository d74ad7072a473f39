/* Turning numbers into elements, with PyTorch's rounding. */
#pragma once

#include "tensor/dtype.h"

struct typed_number {
  enum number_kind kind;
  union number number;
};

/* As a cast of a tensor does: integers wrap, and an imaginary part is dropped. False if C++ leaves
 * the result undefined, as for a NaN into an integer. */
bool dtype_encode(const struct dtype *dtype, struct typed_number value, void *bytes);

/* Whether PyTorch would take the number as a scalar of that dtype. */
bool dtype_holds(const struct dtype *dtype, struct typed_number value);
