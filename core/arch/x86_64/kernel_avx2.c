#include "arch/x86_64/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma,f16c")))
#define V(name) _mm256_##name
typedef __m256 floats;
typedef __m256d doubles;

TARGET static inline floats load_narrow(enum kernel_input input, const void *bytes, size_t at) {
  if (input == INPUT_FLOAT32)
    return _mm256_loadu_ps((const float *)bytes + at);
  if (input == INPUT_INT8 || input == INPUT_UINT8) {
    __m128i packed = _mm_loadl_epi64((const void *)((const int8_t *)bytes + at));
    return _mm256_cvtepi32_ps(input == INPUT_INT8 ? _mm256_cvtepi8_epi32(packed)
                                                  : _mm256_cvtepu8_epi32(packed));
  }
  __m128i packed = _mm_loadu_si128((const void *)((const int16_t *)bytes + at));
  if (input == INPUT_BFLOAT16)
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(packed), 16));
  return input == INPUT_FLOAT16 ? _mm256_cvtph_ps(packed)
                                : _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(packed));
}

TARGET static inline doubles load_int32(const int32_t *values) {
  return _mm256_cvtepi32_pd(_mm_loadu_si128((const void *)values));
}

TARGET static inline doubles load_float32(const float *values) {
  return _mm256_cvtps_pd(_mm_loadu_ps(values));
}

TARGET static inline doubles widen_low(floats values) {
  return _mm256_cvtps_pd(_mm256_castps256_ps128(values));
}

TARGET static inline doubles widen_high(floats values) {
  return _mm256_cvtps_pd(_mm256_extractf128_ps(values, 1));
}

#include "arch/sum_loops.h"

#define VECTOR_BYTES 32
#include "arch/key_loops.h"
#include "arch/real_loops.h"

/* ---- Most models are stored in 16 bits or fewer, which gives the loops above more elements than
 * they can take at the speed of memory. These find what they can in the stored bits. */

enum { SIGN_OF_16 = 0x8000, BITS_OF_16 = 16 };

TARGET static inline uint16_t least_unsigned(__m256i lanes) {
  __m128i half = _mm_min_epu16(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
  return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(half));
}

/* Flipping bits turns each other order into that one. */
TARGET static inline uint16_t extreme_lane(__m256i lanes, uint16_t flip) {
  return least_unsigned(lanes ^ _mm256_set1_epi16((int16_t)flip)) ^ flip;
}

INLINE double value_of_16(enum kernel_input input, uint16_t bits) {
  uint16_t copies[FLOATS] = {bits};
  return load_narrow(input, copies, 0)[0];
}

struct extremes_of_16 {
  __m256i most_signed, most_unsigned;
  __m256i least_doubled; /* doubling drops the sign */
};

INLINE void finish_16(enum kernel_input input, struct extremes_of_16 extremes, const void *bytes,
                      size_t count, struct sums *total) {
  uint16_t nearest_zero = least_unsigned(extremes.least_doubled) / 2;
  uint16_t most_positive = extreme_lane(extremes.most_signed, INT16_MAX);
  uint16_t most_negative = extreme_lane(extremes.most_unsigned, UINT16_MAX);
  total->max =
      value_of_16(input, most_positive & SIGN_OF_16 ? nearest_zero | SIGN_OF_16 : most_positive);
  total->min = value_of_16(input, most_negative & SIGN_OF_16 ? most_negative : nearest_zero);
  if (nearest_zero == 0) /* the keys of the two zeros are -1 and 0 */
    total->zeros =
        (int64_t)count_within_16((struct key_coding){.flip_if_negative = INT16_MAX}, bytes, count,
                                 (struct key_range){.first = -1, .count = 2});
}

/* Floats become doubles sooner from memory than from a register, so they go through `staged`. A
 * bfloat16's are stored with the even elements first, since parting them so takes no shuffle. */
INLINE struct sums run_16(enum kernel_input input, const uint16_t *elements, size_t count) {
  enum { STAGED = 512 };
  _Alignas(floats) float staged[STAGED];
  doubles sum[ACCUMULATORS] = {0}, squares[ACCUMULATORS] = {0};
  struct extremes_of_16 extremes = {.most_signed = _mm256_set1_epi16(INT16_MIN),
                                    .least_doubled = _mm256_set1_epi16(-1)};
  for (size_t done = 0; done < count; done += STAGED) {
    size_t some = MIN(count - done, STAGED);
#pragma GCC unroll 2
    for (size_t at = 0; at < some; at += KERNEL_LANES) {
      __m256i bits = _mm256_loadu_si256((const void *)(elements + done + at));
      extremes.most_signed = _mm256_max_epi16(extremes.most_signed, bits);
      extremes.most_unsigned = _mm256_max_epu16(extremes.most_unsigned, bits);
      extremes.least_doubled =
          _mm256_min_epu16(extremes.least_doubled, _mm256_add_epi16(bits, bits));
      if (input == INPUT_BFLOAT16) {
        _mm256_store_si256((void *)(staged + at), _mm256_slli_epi32(bits, BITS_OF_16));
        _mm256_store_si256((void *)(staged + at + FLOATS), bits & _mm256_set1_epi32(~UINT16_MAX));
      } else {
        _mm256_store_ps(staged + at, load_narrow(input, elements, done + at));
        _mm256_store_ps(staged + at + FLOATS, load_narrow(input, elements, done + at + FLOATS));
      }
    }
    for (size_t at = 0; at < some; at += KERNEL_LANES) {
#pragma GCC unroll 4
      for (size_t i = 0; i < ACCUMULATORS; i++) {
        doubles values = load_float32(staged + at + i * DOUBLES);
        sum[i] += values;
        squares[i] = _mm256_fmadd_pd(values, values, squares[i]);
      }
    }
  }
  struct sums total = {0};
#pragma GCC unroll 16
  for (int lane = 0; lane < KERNEL_LANES; lane++) {
    int place = input == INPUT_BFLOAT16 ? lane % 2 * FLOATS + lane / 2 : lane;
    total.sum += sum[place / DOUBLES][place % DOUBLES];
    total.squares += squares[place / DOUBLES][place % DOUBLES];
  }
  finish_16(input, extremes, elements, count, &total);
  return total;
}

/* Every sum of these is exact, so the order does not matter. */
INLINE struct sums run_8(enum kernel_input input, const uint8_t *elements, size_t count) {
  typedef int16_t shorts __attribute__((vector_size(sizeof(__m256i))));
  __m256i sum = {0}, squares = {0};
  __m256i min = _mm256_set1_epi16(INT16_MAX), max = _mm256_set1_epi16(INT16_MIN);
  shorts zeros = {0};
#pragma GCC unroll 2
  for (size_t done = 0; done < count; done += KERNEL_LANES) {
    __m128i packed = _mm_loadu_si128((const void *)(elements + done));
    __m256i values =
        input == INPUT_INT8 ? _mm256_cvtepi8_epi16(packed) : _mm256_cvtepu8_epi16(packed);
    min = _mm256_min_epi16(min, values);
    max = _mm256_max_epi16(max, values);
    zeros -= (shorts)values == 0;
    sum = _mm256_add_epi32(sum, _mm256_madd_epi16(values, _mm256_set1_epi16(1)));
    squares = _mm256_add_epi32(squares, _mm256_madd_epi16(values, values));
  }
  struct sums total = {.min = (int16_t)extreme_lane(min, SIGN_OF_16),
                       .max = (int16_t)extreme_lane(max, INT16_MAX)};
  for (int lane = 0; lane < FLOATS; lane++) {
    total.sum += ((float_counts)sum)[lane];
    total.squares += ((float_counts)squares)[lane];
    total.zeros += zeros[lane] + zeros[lane + FLOATS];
  }
  return total;
}

TARGET static struct sums sum_avx2(enum kernel_input input, const void *bytes, size_t count,
                                   double shift) {
  switch (input) {
  case INPUT_BFLOAT16:
    return run_16(INPUT_BFLOAT16, bytes, count);
  case INPUT_FLOAT16:
    return run_16(INPUT_FLOAT16, bytes, count);
  case INPUT_INT8:
    return run_8(INPUT_INT8, bytes, count);
  case INPUT_UINT8:
    return run_8(INPUT_UINT8, bytes, count);
  default:
    return sum_vectors(input, bytes, count, shift);
  }
}

const struct real_kernels real_kernels_avx2 = REAL_KERNELS;
const struct key_kernels key_kernels_avx2[KEY_WIDTH_COUNT] = KEY_KERNELS;

const struct kernels kernels_avx2 = {
    .sum = sum_avx2,
    .widen = widen_vectors,
    .reals = &real_kernels_avx2,
    .keys = key_kernels_avx2,
};
#endif
