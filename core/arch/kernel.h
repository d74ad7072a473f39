/* The inner loop of `tensor stats`, in the vector instructions of the processor that tensorloupe
 * itself runs on. Every version keeps the same 16 running sums and adds in the same order, so all
 * give the same bits. analysis/kernels.h has the portable version. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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
  INPUT_OTHER, /* no kernel takes it */
};

/* If any element is not finite, neither is `squares`, and the rest means nothing. */
struct sums {
  double sum, squares; /* of each element less the shift */
  double min, max;
  int64_t zeros;
};

/* Sums `count` elements, which must be a positive multiple of KERNEL_LANES. `shift` is subtracted
 * from each first, to keep a large mean from hiding the spread. It is 0 for a narrow input. */
typedef struct sums kernel(enum kernel_input input, const void *bytes, size_t count, double shift);

enum { VECTOR_KERNEL_LIMIT = 2 };

/* Fills in the versions that this processor can run, fastest first, and returns how many. */
int vector_kernels_available(kernel *kernels[VECTOR_KERNEL_LIMIT]);
