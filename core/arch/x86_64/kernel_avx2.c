#include "arch/x86_64/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL_NAME kernel_avx2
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

#include "arch/kernel_body.h"
#endif
