/* Defines sum_vectors and widen_vectors, which are a sum_kernel and a widen_kernel. The including
 * file defines TARGET (the attribute), the types `floats` and `doubles`, V(name) for an intrinsic
 * of that width, and the functions load_narrow, load_int32, load_float32, widen_low and widen_high.
 */
#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum { FLOATS = sizeof(floats) / sizeof(float), DOUBLES = sizeof(doubles) / sizeof(double) };
enum { ACCUMULATORS = KERNEL_LANES / DOUBLES };

typedef int32_t float_counts __attribute__((vector_size(sizeof(floats))));
typedef int64_t double_counts __attribute__((vector_size(sizeof(doubles))));

#define INLINE TARGET __attribute__((always_inline)) static inline

/* Unrolling leaves no index that varies, so the sums can stay in registers. */
INLINE void add_lanes(struct sums *total, const doubles *sum, const doubles *squares) {
#pragma GCC unroll 16
  for (int lane = 0; lane < KERNEL_LANES; lane++) {
    total->sum += sum[lane / DOUBLES][lane % DOUBLES];
    total->squares += squares[lane / DOUBLES][lane % DOUBLES];
  }
}

INLINE struct sums run_narrow(enum kernel_input input, const void *bytes, size_t count) {
  doubles sum[ACCUMULATORS] = {0}, squares[ACCUMULATORS] = {0};
  floats min = V(set1_ps)(INFINITY), max = V(set1_ps)(-INFINITY);
  float_counts zeros = {0};
  for (size_t done = 0; done < count; done += KERNEL_LANES) {
#pragma GCC unroll 4
    for (size_t i = 0; i < ACCUMULATORS; i += 2) {
      size_t at = done + i * DOUBLES;
      floats values = load_narrow(input, bytes, at);
      doubles low = widen_low(values), high = widen_high(values);
      if (input == INPUT_FLOAT32) { /* converting from memory spares a shuffle */
        low = load_float32((const float *)bytes + at);
        high = load_float32((const float *)bytes + at + DOUBLES);
      }
      min = V(min_ps)(min, values);
      max = V(max_ps)(max, values);
      zeros -= values == 0;
      sum[i] += low;
      sum[i + 1] += high;
      /* The product is exact, so fusing it changes no bit. */
      squares[i] = V(fmadd_pd)(low, low, squares[i]);
      squares[i + 1] = V(fmadd_pd)(high, high, squares[i + 1]);
    }
  }
  struct sums total = {.min = INFINITY, .max = -INFINITY};
  add_lanes(&total, sum, squares);
#pragma GCC unroll 16
  for (int lane = 0; lane < FLOATS; lane++) {
    total.min = MIN(total.min, min[lane]);
    total.max = MAX(total.max, max[lane]);
    total.zeros += zeros[lane];
  }
  return total;
}

INLINE struct sums run_wide(enum kernel_input input, const void *bytes, size_t count,
                            double shift) {
  doubles sum[ACCUMULATORS] = {0}, squares[ACCUMULATORS] = {0};
  doubles min = V(set1_pd)(INFINITY), max = V(set1_pd)(-INFINITY);
  double_counts zeros = {0};
  for (size_t done = 0; done < count; done += KERNEL_LANES) {
#pragma GCC unroll 8
    for (size_t i = 0; i < ACCUMULATORS; i++) {
      size_t at = done + i * DOUBLES;
      doubles values = input == INPUT_INT32 ? load_int32((const int32_t *)bytes + at)
                                            : V(loadu_pd)((const double *)bytes + at);
      doubles moved = values - shift, square = moved * moved;
      min = V(min_pd)(min, values);
      max = V(max_pd)(max, values);
      zeros -= values == 0;
      sum[i] += moved;
      squares[i] += square;
    }
  }
  struct sums total = {.min = INFINITY, .max = -INFINITY};
  add_lanes(&total, sum, squares);
#pragma GCC unroll 8
  for (int lane = 0; lane < DOUBLES; lane++) {
    total.min = MIN(total.min, min[lane]);
    total.max = MAX(total.max, max[lane]);
    total.zeros += zeros[lane];
  }
  return total;
}

/* Each case is a constant, so each gets a loop of its own. */
TARGET static struct sums sum_vectors(enum kernel_input input, const void *bytes, size_t count,
                                      double shift) {
  switch (input) {
  case INPUT_FLOAT32:
    return run_narrow(INPUT_FLOAT32, bytes, count);
  case INPUT_FLOAT16:
    return run_narrow(INPUT_FLOAT16, bytes, count);
  case INPUT_BFLOAT16:
    return run_narrow(INPUT_BFLOAT16, bytes, count);
  case INPUT_INT8:
    return run_narrow(INPUT_INT8, bytes, count);
  case INPUT_UINT8:
    return run_narrow(INPUT_UINT8, bytes, count);
  case INPUT_INT16:
    return run_narrow(INPUT_INT16, bytes, count);
  case INPUT_INT32:
    return run_wide(INPUT_INT32, bytes, count, shift);
  default:
    return run_wide(INPUT_FLOAT64, bytes, count, shift);
  }
}

INLINE void widen_narrow(enum kernel_input input, const void *bytes, size_t count, double *values) {
  for (size_t done = 0; done < count; done += FLOATS) {
    floats narrow = load_narrow(input, bytes, done);
    V(storeu_pd)(values + done, widen_low(narrow));
    V(storeu_pd)(values + done + DOUBLES, widen_high(narrow));
  }
}

TARGET static void widen_vectors(enum kernel_input input, const void *bytes, size_t count,
                                 double *values) {
  switch (input) {
  case INPUT_FLOAT32:
    widen_narrow(INPUT_FLOAT32, bytes, count, values);
    break;
  case INPUT_FLOAT16:
    widen_narrow(INPUT_FLOAT16, bytes, count, values);
    break;
  case INPUT_BFLOAT16:
    widen_narrow(INPUT_BFLOAT16, bytes, count, values);
    break;
  case INPUT_INT8:
    widen_narrow(INPUT_INT8, bytes, count, values);
    break;
  case INPUT_UINT8:
    widen_narrow(INPUT_UINT8, bytes, count, values);
    break;
  case INPUT_INT16:
    widen_narrow(INPUT_INT16, bytes, count, values);
    break;
  case INPUT_INT32:
    for (size_t done = 0; done < count; done += DOUBLES)
      V(storeu_pd)(values + done, load_int32((const int32_t *)bytes + done));
    break;
  default:
    memcpy(values, bytes, count * sizeof *values);
    break;
  }
}
