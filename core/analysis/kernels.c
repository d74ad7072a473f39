#include "analysis/kernels.h"

#include "base/numbers.h"
#include "base/text.h"

#include <math.h>

/* Every processor that a compiler has vectors for has them at this size. */
#define TARGET
#define VECTOR_BYTES 16
#include "arch/key_loops.h"
#include "arch/real_loops.h"

static const char *const DTYPES[] = {
    [INPUT_FLOAT32] = "float32", [INPUT_FLOAT16] = "float16", [INPUT_BFLOAT16] = "bfloat16",
    [INPUT_INT8] = "int8",       [INPUT_UINT8] = "uint8",     [INPUT_INT16] = "int16",
    [INPUT_INT32] = "int32",     [INPUT_FLOAT64] = "float64"};

enum kernel_input kernel_input_of(const struct dtype *dtype) {
  enum kernel_input input = 0;
  while (input < INPUT_OTHER && !string_equals(dtype->name, DTYPES[input]))
    input++;
  return input;
}

static struct sums sum_portably(enum kernel_input input, const void *bytes, size_t count,
                                double shift) {
  const struct dtype *dtype = dtype_named(DTYPES[input]);
  double sum[KERNEL_LANES] = {0}, squares[KERNEL_LANES] = {0}, values[KERNEL_LANES];
  struct sums total = {.min = INFINITY, .max = -INFINITY};
  for (size_t done = 0; done < count; done += KERNEL_LANES) {
    dtype_decode_reals(dtype, (const char *)bytes + done * (size_t)dtype->size, KERNEL_LANES,
                       values);
    for (int lane = 0; lane < KERNEL_LANES; lane++) {
      double value = values[lane], moved = value - shift, square = moved * moved;
      sum[lane] += moved;
      squares[lane] += square;
      total.min = MIN(total.min, value);
      total.max = MAX(total.max, value);
      total.zeros += value == 0;
    }
  }
  for (int lane = 0; lane < KERNEL_LANES; lane++) {
    total.sum += sum[lane];
    total.squares += squares[lane];
  }
  return total;
}

static void widen_portably(enum kernel_input input, const void *bytes, size_t count,
                           double *values) {
  dtype_decode_reals(dtype_named(DTYPES[input]), bytes, count, values);
}

const struct kernels kernels_portable = {
    .sum = sum_portably,
    .widen = widen_portably,
    .reals = &(const struct real_kernels)REAL_KERNELS,
    .keys = (const struct key_kernels[KEY_WIDTH_COUNT])KEY_KERNELS,
};

int kernels_available(const struct kernels *kernels[KERNEL_LIMIT]) {
  int count = vector_kernels_available(kernels);
  kernels[count] = &kernels_portable;
  return count + 1;
}

const struct kernels *kernels_chosen(struct scan_means means) {
  const struct kernels *available[KERNEL_LIMIT];
  kernels_available(available);
  return means.kernels ? means.kernels : available[0];
}
