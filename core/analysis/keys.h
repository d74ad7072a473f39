/* A dtype's elements as keys, which arch/kernel.h defines. A question about values is put once into
 * terms of keys, and the elements then need no decoding. */
#pragma once

#include "analysis/kernels.h"
#include "base/arena.h"
#include "tensor/element_test.h"

struct key_space {
  const struct dtype *dtype;
  const struct key_kernels *kernels; /* for its width */
  struct key_coding coding;
  int64_t least, greatest;               /* of all keys */
  int64_t least_number, greatest_number; /* of those that are not NaNs */
  int64_t least_finite, greatest_finite;
  bool has_inner_nan; /* the key -1, which would be minus zero, is the only NaN */
  struct key_range nans, nonfinites;
};

/* A complex dtype has no order, so it gets the keys of float64, for its magnitudes. */
struct key_space keys_of(const struct dtype *dtype, const struct kernels *kernels);

/* Returns the key of the element at `bytes`. */
int64_t keys_encode(const struct key_space *keys, const void *bytes);

/* Returns the value that a key stands for, which is exact for every integer. */
long double keys_value(const struct key_space *keys, int64_t key);

/* Returns the greatest key of a number below `bound`, or the key before all numbers. There must be
 * such a key, as there is unless `bound` is at most the dtype's least value and it has no NaN. */
int64_t keys_last_below(const struct key_space *keys, long double bound);

enum { KEY_SET_RANGES = 2 };

/* Its ranges do not overlap. */
struct key_set {
  struct key_range ranges[KEY_SET_RANGES];
  int count;
};

/* Returns the keys of the elements that pass the test, whose bound is taken exactly. */
struct key_set keys_passing(const struct key_space *keys, struct element_test test);

/* Returns how many of at most KERNEL_COUNT_LIMIT elements have their key in the set. */
size_t keys_count(const struct key_space *keys, const struct key_set *set, const void *bytes,
                  size_t count);

bool keys_contain(const struct key_space *keys, const struct key_set *set, int64_t key);

/* Allocates `count` places to fold into, which are yet to be cleared. */
struct key_folds keys_create_folds(const struct key_space *keys, struct arena *arena, size_t count);
