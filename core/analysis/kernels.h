/* The inner loop of `tensor stats`. Every version keeps the same 16 running sums and adds in the
 * same order, so all give the same bits. */
#pragma once

#include "tensor/dtype.h"

enum { KERNEL_LANES = 16 };

/* The narrow inputs are exact as floats, so that their squares are exact as doubles. */
enum kernel_input {
  INPUT_FLOAT32,
  INPUT_FLOAT16,
  INPUT_BFLOAT16,
  INPUT_INT8,
  INPUT_UINT8,
  INPUT_INT16,
  INPUT_INT32, /* the first of the wide ones */
  INPUT_FLOAT64,
  INPUT_OTHER,
};

/* If any element is not finite, neither is `squares`, and the rest means nothing. */
struct sums {
  double sum, squares; /* of each element less the shift */
  double min, max;
  int64_t zeros;
};

/* `count` is a positive multiple of KERNEL_LANES. `shift` is 0 for a narrow input. */
typedef struct sums kernel(enum kernel_input input, const void *bytes, size_t count, double shift);

kernel kernel_portable;

/* The versions that this processor can run, fastest first, ending with the portable one. */
enum { KERNEL_LIMIT = 3 };
int kernels_available(kernel *kernels[KERNEL_LIMIT]);

enum kernel_input kernel_input_of(const struct dtype *dtype);

#ifdef __x86_64__
kernel kernel_avx2, kernel_avx512;
#endif
