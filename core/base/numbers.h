/* Small arithmetic helpers. Numbers that were read from the program may be anything, so the
 * functions here are defined for values that would overflow. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* These evaluate an argument twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Does `*sum += a * b`. Returns false on overflow, after which `*sum` means nothing. */
static inline bool checked_add_product(int64_t *sum, int64_t a, int64_t b) {
  int64_t product;
  if (__builtin_mul_overflow(a, b, &product))
    return false;
  return !__builtin_add_overflow(*sum, product, sum);
}

/* Returns `a * b`, or INT64_MAX if that overflows in either direction. */
static inline int64_t saturating_product(int64_t a, int64_t b) {
  int64_t product;
  if (__builtin_mul_overflow(a, b, &product))
    return INT64_MAX;
  return product;
}

/* Returns the least number that, added to `value`, makes it a multiple of `alignment`. */
static inline uint64_t padding_to_multiple(uint64_t value, uint64_t alignment) {
  return (alignment - value % alignment) % alignment;
}

/* Returns the lowest `count` bits of `value`, or all of it if `count` is 64 or more. */
static inline uint64_t low_bits(uint64_t value, unsigned count) {
  return count >= 64 ? value : value & ((UINT64_C(1) << count) - 1);
}

/* Returns the lowest `count` bits of `value`, read as a signed number. `count` is from 1 to 64. */
static inline int64_t sign_extend(uint64_t value, unsigned count) {
  uint64_t sign = UINT64_C(1) << (count - 1);
  return (int64_t)((low_bits(value, count) ^ sign) - sign);
}

/* Is -1, 0 or 1 as `a` is less than, equal to or greater than `b`. Evaluates each twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A comparison for qsort and bsearch, which orders any structs by the uint64_t that starts them. */
static inline int compare_words(const void *left, const void *right) {
  return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}
