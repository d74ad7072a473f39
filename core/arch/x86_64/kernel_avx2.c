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

/* ---- bfloat16, which most models are stored in, has twice as many elements to a byte as float32.
 * This loop keeps up by finding the extremes and zeros among the stored bits, 16 at a time. */

enum { BFLOAT16_SIGN = 0x8000, BFLOAT16_BITS = 16 };

static double decode_bfloat16(uint16_t bits) {
  uint32_t widened = (uint32_t)bits << BFLOAT16_BITS;
  float real;
  memcpy(&real, &widened, sizeof real);
  return real;
}

TARGET static inline uint16_t least_unsigned(__m256i lanes) {
  __m128i half = _mm_min_epu16(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
  return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(half));
}

/* Flipping bits turns each other order into that one. */
TARGET static inline uint16_t extreme_lane(__m256i lanes, uint16_t flip) {
  return least_unsigned(lanes ^ _mm256_set1_epi16((int16_t)flip)) ^ flip;
}

TARGET static struct sums sum_bfloat16(const uint16_t *elements, size_t count) {
  doubles sum[ACCUMULATORS] = {0}, squares[ACCUMULATORS] = {0};
  __m256i most_signed = _mm256_set1_epi16(INT16_MIN), most_unsigned = _mm256_setzero_si256();
  __m256i least = _mm256_set1_epi16(-1), zeros = _mm256_setzero_si256();
  const __m256i none = _mm256_setzero_si256();
  for (size_t done = 0; done < count; done += KERNEL_LANES) {
    __m256i bits = _mm256_loadu_si256((const void *)(elements + done));
    most_signed = _mm256_max_epi16(most_signed, bits);
    most_unsigned = _mm256_max_epu16(most_unsigned, bits);
    least = _mm256_min_epu16(least, bits);
    zeros = _mm256_sub_epi16(zeros, _mm256_cmpeq_epi16(_mm256_add_epi16(bits, bits), none));
    __m128i front = _mm256_castsi256_si128(bits);
    __m128i back = _mm_loadu_si128((const void *)(elements + done + KERNEL_LANES / 2));
    __m128i quarters[ACCUMULATORS] = {_mm_unpacklo_epi16(_mm_setzero_si128(), front),
                                      _mm_unpackhi_epi16(_mm_setzero_si128(), front),
                                      _mm_unpacklo_epi16(_mm_setzero_si128(), back),
                                      _mm_unpackhi_epi16(_mm_setzero_si128(), back)};
#pragma GCC unroll 4
    for (size_t i = 0; i < ACCUMULATORS; i++) {
      doubles values = _mm256_cvtps_pd(_mm_castsi128_ps(quarters[i]));
      sum[i] += values;
      squares[i] = _mm256_fmadd_pd(values, values, squares[i]);
    }
  }
  struct sums total = {0};
  add_lanes(&total, sum, squares);
  uint16_t lane_zeros[KERNEL_LANES];
  _mm256_storeu_si256((void *)lane_zeros, zeros);
  for (int lane = 0; lane < KERNEL_LANES; lane++)
    total.zeros += lane_zeros[lane];
  /* Where all have one sign, the least bits are those of the value that is nearest to zero. */
  uint16_t nearest_zero = least_unsigned(least);
  uint16_t most_positive = extreme_lane(most_signed, INT16_MAX);
  uint16_t most_negative = extreme_lane(most_unsigned, UINT16_MAX);
  total.max = decode_bfloat16(most_positive & BFLOAT16_SIGN ? nearest_zero : most_positive);
  total.min = decode_bfloat16(most_negative & BFLOAT16_SIGN ? most_negative : nearest_zero);
  return total;
}

TARGET static struct sums sum_avx2(enum kernel_input input, const void *bytes, size_t count,
                                   double shift) {
  if (input == INPUT_BFLOAT16)
    return sum_bfloat16(bytes, count);
  return sum_vectors(input, bytes, count, shift);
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
