#include "arch/aarch64/kernels.h"

#ifdef __aarch64__
#include <arm_neon.h>
#include <string.h>

/* Every aarch64 processor that runs Linux has these instructions. */
#define TARGET
typedef float32x4_t floats;
typedef float64x2_t doubles;

/* The loops name their operations as x86 does. Its minimum and maximum differ from these only for a
 * NaN, which makes the result meaningless anyway, and in which of two zeros they keep. */
#define V(name) neon_##name
#define neon_set1_ps vdupq_n_f32
#define neon_set1_pd vdupq_n_f64
#define neon_min_ps vminq_f32
#define neon_min_pd vminq_f64
#define neon_max_ps vmaxq_f32
#define neon_max_pd vmaxq_f64
#define neon_loadu_pd vld1q_f64
#define neon_storeu_pd vst1q_f64

static inline doubles neon_fmadd_pd(doubles left, doubles right, doubles addend) {
  return vfmaq_f64(addend, left, right);
}

static inline int16x4_t load_bytes(enum kernel_input input, const uint8_t *bytes) {
  uint32_t four;
  memcpy(&four, bytes, sizeof four);
  if (input == INPUT_INT8)
    return vget_low_s16(vmovl_s8(vcreate_s8(four)));
  return vreinterpret_s16_u16(vget_low_u16(vmovl_u8(vcreate_u8(four))));
}

static inline floats load_narrow(enum kernel_input input, const void *bytes, size_t at) {
  if (input == INPUT_FLOAT32)
    return vld1q_f32((const float *)bytes + at);
  if (input == INPUT_INT8 || input == INPUT_UINT8)
    return vcvtq_f32_s32(vmovl_s16(load_bytes(input, (const uint8_t *)bytes + at)));
  int16x4_t packed = vld1_s16((const int16_t *)bytes + at);
  if (input == INPUT_BFLOAT16)
    return vreinterpretq_f32_s32(vshll_n_s16(packed, 16));
  return input == INPUT_FLOAT16 ? vcvt_f32_f16(vreinterpret_f16_s16(packed))
                                : vcvtq_f32_s32(vmovl_s16(packed));
}

static inline doubles load_int32(const int32_t *values) {
  return vcvtq_f64_s64(vmovl_s32(vld1_s32(values)));
}

static inline doubles load_float32(const float *values) {
  return vcvt_f64_f32(vld1_f32(values));
}

static inline doubles widen_low(floats values) {
  return vcvt_f64_f32(vget_low_f32(values));
}

static inline doubles widen_high(floats values) {
  return vcvt_high_f64_f32(values);
}

#include "arch/sum_loops.h"

#define VECTOR_BYTES 16
#include "arch/key_loops.h"
#include "arch/real_loops.h"

const struct kernels kernels_neon = {
    .sum = sum_vectors,
    .widen = widen_vectors,
    .reals = &(const struct real_kernels)REAL_KERNELS,
    .keys = (const struct key_kernels[KEY_WIDTH_COUNT])KEY_KERNELS,
};
#endif
