/* The inner loops of the scans, in the vector instructions of the processor that tensorloupe itself
 * runs on. Every version of a loop gives the same bits. analysis/kernels.h has the portable ones.
 * Elements must be aligned to their size. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most elements that a loop which counts may be given. Its counters are narrow. */
enum { KERNEL_COUNT_LIMIT = 1 << 15 };

/* ---- Sums */

/* Every version keeps this many running sums, and adds in the same order. */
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
typedef struct sums sum_kernel(enum kernel_input input, const void *bytes, size_t count,
                               double shift);

/* Converts `count` elements, which must be a multiple of KERNEL_LANES, to doubles. */
typedef void widen_kernel(enum kernel_input input, const void *bytes, size_t count, double *values);

/* ---- Doubles */

struct nonfinite_tally {
  int64_t nan, inf;
  int64_t negative_inf; /* how many of `inf` are below zero */
};

/* The distance between two values is 0 if they are equal, and otherwise the magnitude of their
 * difference. That is a NaN if either is one, or 0 if both are and `equal_nan` is set. They are
 * close if it is 0, or finite and at most `absolute + relative * |right|`. */
struct tolerance {
  double relative, absolute;
  bool equal_nan;
};

struct distances {
  int64_t mismatched; /* how many pairs are not close */
  double largest;     /* a NaN if any is one */
};

struct real_kernels {
  /* Puts `filler` in place of each value that is not finite, and counts those. */
  struct nonfinite_tally (*fill)(double *values, size_t count, double filler);
  struct distances (*compare)(const double *left, const double *right, size_t count,
                              struct tolerance tolerance);
};

/* ---- Keys */

/* An element's key is a signed integer of its own width, which orders elements as their values are
 * ordered. So one loop for each width serves every dtype, and nothing has to be decoded. The key is
 * the element's bits, with `flip_always` flipped, and `flip_if_negative` too if the top bit is set.
 * One of the two is 0, so the same step leads from a key back to the bits. */
struct key_coding {
  int64_t flip_always, flip_if_negative;
};

/* `count` keys from `first` up, where the least key follows the greatest. It is never all of them.
 */
struct key_range {
  int64_t first;
  uint64_t count;
};

enum { KEY_BOUND_COUNT = 11 };

enum { MARK_NAN = 1, MARK_SET_ASIDE = 2 };

/* What is known of all the elements that have been folded into each of a row of places. These are
 * arrays of integers of the elements' width. */
struct key_folds {
  void *lows, *highs; /* keys; the low is the greater where there has been none */
  void *marks;        /* MARK_NAN for a NaN, and MARK_SET_ASIDE for another that was */
};

/* The same for one place, whatever the width. */
struct key_fold {
  int64_t low, high, marks;
};

struct key_folding {
  struct key_coding coding;
  struct key_range nans;
  struct key_range set_aside; /* these only leave their mark; the NaNs are among them */
};

/* The loops for one width. */
struct key_kernels {
  size_t (*count_within)(struct key_coding coding, const void *bytes, size_t count,
                         struct key_range range);
  /* Adds to each of `counts` how many keys are above the matching one of `bounds`. */
  void (*count_above)(struct key_coding coding, const void *bytes, size_t count,
                      const int64_t bounds[KEY_BOUND_COUNT], int64_t counts[KEY_BOUND_COUNT]);
  /* Turns keys back into elements, in place. */
  void (*decode)(struct key_coding coding, void *keys, size_t count);

  /* Each works on `count` places, from number `first` on. */
  void (*clear)(struct key_folds folds, size_t first, size_t count);
  void (*fold)(struct key_folds folds, size_t first, size_t count, const void *bytes,
               const struct key_folding *folding);
  struct key_fold (*join)(struct key_folds folds, size_t first, size_t count);
};

/* ---- One version of them all */

enum { KEY_WIDTH_COUNT = 4 };

struct kernels {
  sum_kernel *sum;
  widen_kernel *widen;
  const struct real_kernels *reals;
  const struct key_kernels *keys; /* for elements of 1, 2, 4 and 8 bytes */
};

enum { VECTOR_KERNEL_LIMIT = 2 };

/* Fills in the versions that this processor can run, fastest first, and returns how many. */
int vector_kernels_available(const struct kernels *kernels[VECTOR_KERNEL_LIMIT]);
