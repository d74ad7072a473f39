#include "analysis/keys.h"

#include "base/numbers.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* It holds the key before the least and the one after the greatest, at any width. */
typedef __int128 wide_key;

enum { INNER_NAN_KEY = -1 };

static unsigned bits_of(const struct key_space *keys) {
  return CHAR_BIT * (unsigned)keys->dtype->size;
}

static int64_t flip(const struct key_space *keys, int64_t bits) {
  return bits ^ keys->coding.flip_always ^ (bits < 0 ? keys->coding.flip_if_negative : 0);
}

int64_t keys_encode(const struct key_space *keys, const void *bytes) {
  uint64_t bits = 0;
  memcpy(&bits, bytes, (size_t)keys->dtype->size);
  return flip(keys, sign_extend(bits, bits_of(keys)));
}

long double keys_value(const struct key_space *keys, int64_t key) {
  int64_t bits = flip(keys, key);
  return number_real(keys->dtype->kind, dtype_decode(keys->dtype, &bits));
}

/* ---- Searching. Values never fall as keys rise, with the NaNs beyond the numbers at both ends. */

enum threshold { FROM_NUMBERS, FROM_FINITE, FROM_BOUND, PAST_BOUND, PAST_FINITE, PAST_NUMBERS };

static bool has_reached(const struct key_space *keys, int64_t key, enum threshold threshold,
                        long double bound) {
  long double value = keys->has_inner_nan && key == INNER_NAN_KEY ? 0 : keys_value(keys, key);
  if (isnan(value))
    return key >= 0;
  switch (threshold) {
  case FROM_NUMBERS:
    return true;
  case FROM_FINITE:
    return value > -INFINITY;
  case FROM_BOUND:
    return value >= bound;
  case PAST_BOUND:
    return value > bound;
  case PAST_FINITE:
    return value == INFINITY;
  default:
    return false;
  }
}

/* The least key that has reached the threshold, or else the one after the greatest. */
static wide_key first_key(const struct key_space *keys, enum threshold threshold,
                          long double bound) {
  wide_key low = keys->least;
  wide_key high = (wide_key)keys->greatest + 1;
  while (low < high) {
    wide_key middle = low + (high - low) / 2;
    if (has_reached(keys, (int64_t)middle, threshold, bound))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

int64_t keys_last_below(const struct key_space *keys, long double bound) {
  return (int64_t)(first_key(keys, FROM_BOUND, bound) - 1);
}

/* All the keys but those from `first` to `last`, of which there is at least one. */
static struct key_range range_outside(const struct key_space *keys, int64_t first, int64_t last) {
  uint64_t after = (uint64_t)last + 1;
  return (struct key_range){.first = sign_extend(after, bits_of(keys)),
                            .count = low_bits((uint64_t)first - after, bits_of(keys))};
}

static bool has_sign_bit(const struct dtype *dtype) {
  if (dtype->kind != NUMBER_REAL || dtype->is_raw)
    return dtype->kind == NUMBER_SIGNED;
  return !dtype->format || dtype->format->is_signed;
}

struct key_space keys_of(const struct dtype *dtype, const struct kernels *kernels) {
  if (dtype->kind == NUMBER_COMPLEX)
    dtype = dtype_named("float64");
  struct key_space keys = {.dtype = dtype,
                           .kernels = &kernels->keys[__builtin_ctz((unsigned)dtype->size)]};
  keys.greatest = (int64_t)low_bits(UINT64_MAX, bits_of(&keys) - 1);
  keys.least = -keys.greatest - 1;
  if (!has_sign_bit(dtype))
    keys.coding.flip_always = keys.least;
  else if (dtype->kind == NUMBER_REAL)
    keys.coding.flip_if_negative = keys.greatest;

  keys.has_inner_nan = isnan(keys_value(&keys, INNER_NAN_KEY));
  keys.least_number = (int64_t)first_key(&keys, FROM_NUMBERS, 0);
  keys.least_finite = (int64_t)first_key(&keys, FROM_FINITE, 0);
  keys.greatest_finite = (int64_t)(first_key(&keys, PAST_FINITE, 0) - 1);
  keys.greatest_number = (int64_t)(first_key(&keys, PAST_NUMBERS, 0) - 1);
  keys.nans = range_outside(&keys, keys.least_number, keys.greatest_number);
  keys.nonfinites = range_outside(&keys, keys.least_finite, keys.greatest_finite);
  if (keys.has_inner_nan)
    keys.nans = keys.nonfinites = (struct key_range){.first = INNER_NAN_KEY, .count = 1};
  return keys;
}

/* ---- Sets */

static void add_range(struct key_set *set, struct key_range range) {
  if (range.count > 0)
    set->ranges[set->count++] = range;
}

static void add_keys(struct key_set *set, wide_key first, wide_key end) {
  if (first < end)
    add_range(set, (struct key_range){.first = (int64_t)first, .count = (uint64_t)(end - first)});
}

/* Adds the numbers from `first` up to `end`. They take two ranges if the inner NaN is among them,
 * or if they are all the keys. */
static void add_numbers(const struct key_space *keys, struct key_set *set, wide_key first,
                        wide_key end) {
  bool is_all = first == keys->least && end > keys->greatest;
  if (!keys->has_inner_nan && !is_all) {
    add_keys(set, first, end);
    return;
  }
  add_keys(set, first, MIN(end, keys->has_inner_nan ? INNER_NAN_KEY : 0));
  add_keys(set, MAX(first, 0), end);
}

static void add_unequal(const struct key_space *keys, struct key_set *set, wide_key equal,
                        wide_key greater) {
  if (keys->has_inner_nan && equal == INNER_NAN_KEY && equal < greater)
    equal++;
  if (equal < greater) {
    add_range(set, range_outside(keys, (int64_t)equal, (int64_t)(greater - 1)));
    return;
  }
  add_keys(set, keys->least, 0);
  add_keys(set, 0, (wide_key)keys->greatest + 1);
}

static void add_compared(const struct key_space *keys, struct key_set *set,
                         struct element_test test) {
  wide_key equal = first_key(keys, FROM_BOUND, test.bound);
  wide_key greater = first_key(keys, PAST_BOUND, test.bound);
  wide_key end = (wide_key)keys->greatest_number + 1;
  switch (test.kind) {
  case TEST_EQUAL:
    add_numbers(keys, set, equal, greater);
    break;
  case TEST_UNEQUAL:
    add_unequal(keys, set, equal, greater);
    break;
  case TEST_AT_MOST:
    add_numbers(keys, set, keys->least_number, greater);
    break;
  case TEST_BELOW:
    add_numbers(keys, set, keys->least_number, equal);
    break;
  case TEST_AT_LEAST:
    add_numbers(keys, set, equal, end);
    break;
  default:
    add_numbers(keys, set, greater, end);
    break;
  }
}

struct key_set keys_passing(const struct key_space *keys, struct element_test test) {
  struct key_set set = {0};
  if (test.kind == TEST_NAN) {
    add_range(&set, keys->nans);
  } else if (test.kind == TEST_NONFINITE) {
    add_range(&set, keys->nonfinites);
  } else if (test.kind == TEST_INF) {
    add_keys(&set, keys->least_number, keys->least_finite);
    add_keys(&set, (wide_key)keys->greatest_finite + 1, (wide_key)keys->greatest_number + 1);
  } else {
    add_compared(keys, &set, test);
  }
  return set;
}

size_t keys_count(const struct key_space *keys, const struct key_set *set, const void *bytes,
                  size_t count) {
  size_t found = 0;
  for (int i = 0; i < set->count; i++)
    found += keys->kernels->count_within(keys->coding, bytes, count, set->ranges[i]);
  return found;
}

bool keys_contain(const struct key_space *keys, const struct key_set *set, int64_t key) {
  for (int i = 0; i < set->count; i++)
    if (low_bits((uint64_t)key - (uint64_t)set->ranges[i].first, bits_of(keys)) <
        set->ranges[i].count)
      return true;
  return false;
}

struct key_folds keys_create_folds(const struct key_space *keys, struct arena *arena,
                                   size_t count) {
  enum { ARRAYS = 3, CACHE_LINE = 64 };
  size_t bytes = count * (size_t)keys->dtype->size;
  /* An odd number of cache lines keeps the three arrays from competing for the same ones. */
  size_t spacing = (bytes / CACHE_LINE + 1 + bytes / CACHE_LINE % 2) * CACHE_LINE;
  char *room = arena_alloc(arena, ARRAYS * spacing + CACHE_LINE, 1);
  room += padding_to_multiple((uintptr_t)room, CACHE_LINE);
  return (struct key_folds){.lows = room, .highs = room + spacing, .marks = room + 2 * spacing};
}
