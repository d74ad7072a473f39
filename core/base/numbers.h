/* Arithmetic on numbers that came from the target, which may be anything. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* `*sum += a * b`, or false on overflow. */
static inline bool checked_add_product(int64_t *sum, int64_t a, int64_t b) {
  int64_t product;
  return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

static inline int64_t saturating_product(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline uint64_t low_bits(uint64_t value, unsigned count) {
  return count >= 64 ? value : value & ((UINT64_C(1) << count) - 1);
}

static inline int64_t sign_extend(uint64_t value, unsigned count) {
  uint64_t sign = UINT64_C(1) << (count - 1);
  return (int64_t)((low_bits(value, count) ^ sign) - sign);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For qsort and bsearch, of anything that starts with a uint64_t. */
static inline int compare_words(const void *left, const void *right) {
  return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}
