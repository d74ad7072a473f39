#include "arch/x86_64/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f")))
#define V(name) _mm512_##name
typedef __m512 floats;
typedef __m512d doubles;

TARGET static inline floats load_narrow(enum kernel_input input, const void *bytes, size_t at) {
  if (input == INPUT_FLOAT32)
    return _mm512_loadu_ps((const float *)bytes + at);
  if (input == INPUT_INT8 || input == INPUT_UINT8) {
    __m128i packed = _mm_loadu_si128((const void *)((const int8_t *)bytes + at));
    return _mm512_cvtepi32_ps(input == INPUT_INT8 ? _mm512_cvtepi8_epi32(packed)
                                                  : _mm512_cvtepu8_epi32(packed));
  }
  __m256i packed = _mm256_loadu_si256((const void *)((const int16_t *)bytes + at));
  if (input == INPUT_BFLOAT16)
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(packed), 16));
  return input == INPUT_FLOAT16 ? _mm512_cvtph_ps(packed)
                                : _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(packed));
}

TARGET static inline doubles load_int32(const int32_t *values) {
  return _mm512_cvtepi32_pd(_mm256_loadu_si256((const void *)values));
}

TARGET static inline doubles load_float32(const float *values) {
  return _mm512_cvtps_pd(_mm256_loadu_ps(values));
}

TARGET static inline doubles widen_low(floats values) {
  return _mm512_cvtps_pd(_mm512_castps512_ps256(values));
}

TARGET static inline doubles widen_high(floats values) {
  return _mm512_cvtps_pd(_mm256_castpd_ps(_mm512_extractf64x4_pd(_mm512_castps_pd(values), 1)));
}

#include "arch/sum_loops.h"

const struct kernels kernels_avx512 = {
    .sum = sum_vectors,
    .widen = widen_vectors,
    .reals = &real_kernels_avx2,
    .keys = key_kernels_avx2,
};
#endif
