/* Each format is unpacked in two steps. First every element gets a small integer, its level, from
 * bits that are spread over the block. Then each group of levels is scaled.
 *
 * Where a product is followed by a sum, the product has at most 22 significant bits and is exact.
 * So the values are the same whether or not a build of ggml fuses the two. */
#include "tensor/ggml_blocks.h"

#include <float.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

/* With their counts known, the helpers' loops become vector instructions. */
#define INLINED static inline __attribute__((always_inline))

/* The elements in a block of most of the formats. */
enum { SMALL = 32, LARGE = 256 };

/* ---- Scales */

typedef struct {
  uint8_t low, high;
} half;

enum { FLOAT_FRACTION_BITS = FLT_MANT_DIG - 1, FLOAT_BIAS = FLT_MAX_EXP - 1 };

INLINED float float_from_bits(uint32_t bits) {
  float real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

/* `exponent` must be that of a normal float. */
INLINED float two_to_the(int exponent) {
  return float_from_bits((uint32_t)(exponent + FLOAT_BIAS) << FLOAT_FRACTION_BITS);
}

/* The finite number that has these fields, in a format with subnormals. */
INLINED float magnitude_of(int exponent, int fraction, int fraction_bits, int bias) {
  if (exponent == 0)
    return (float)fraction * two_to_the(1 - bias - fraction_bits);
  return (float)(fraction | 1 << fraction_bits) * two_to_the(exponent - bias - fraction_bits);
}

/* Unlike dtype_decode, this keeps a NaN's sign and payload, which ggml passes on to the values. */
INLINED float widen(half stored) {
  enum { FRACTION_BITS = 10, BIAS = 15, TOP_EXPONENT = 31, SIGN = 0x80 };
  enum { INFINITY_BITS = 0x7f800000, QUIET_BIT = 0x400000 };
  int bits = stored.low | stored.high << CHAR_BIT;
  int fraction = bits & ((1 << FRACTION_BITS) - 1);
  int exponent = (bits >> FRACTION_BITS) & TOP_EXPONENT;
  float magnitude = magnitude_of(exponent, fraction, FRACTION_BITS, BIAS);
  if (exponent == TOP_EXPONENT)
    magnitude = float_from_bits((uint32_t)(INFINITY_BITS | (fraction ? QUIET_BIT : 0) |
                                           fraction << (FLOAT_FRACTION_BITS - FRACTION_BITS)));
  return (stored.high & SIGN) ? -magnitude : magnitude;
}

/* ---- Levels */

/* Where some of the bits of each level are kept. The bytes come in stripes. The lowest `bits` bits
 * of a stripe's bytes belong to as many levels in a row, the bits above those to the next levels,
 * and so on until the stripe is used up. */
struct plane {
  const uint8_t *bytes;
  int bits;   /* 1, 2 or 4 */
  int stripe; /* in bytes */
  int shift;  /* where in the level they go */
};

/* Sets the plane's bits in `count` levels, which must start with those bits clear. */
INLINED void add_plane(int8_t *restrict levels, int count, struct plane plane) {
  const uint8_t *restrict stripe = plane.bytes;
  uint8_t mask = (uint8_t)((1 << plane.bits) - 1);
  for (int8_t *end = levels + count; levels < end; stripe += plane.stripe)
#pragma GCC unroll 8
    for (int low = 0; low < CHAR_BIT; low += plane.bits, levels += plane.stripe)
      for (int i = 0; i < plane.stripe; i++)
        levels[i] = (int8_t)(levels[i] | ((stripe[i] >> low) & mask) << plane.shift);
}

/* Replaces each of `count` four-bit codes by the level that it stands for. */
INLINED void look_up(int8_t *restrict levels, int count, const int8_t table[16]) {
  for (int i = 0; i < count; i++)
    levels[i] = table[levels[i]];
}

/* ---- Values */

/* value = (level - zero) * scale */
INLINED void scale_about(int zero, float scale, const int8_t *restrict levels, int count,
                         float *restrict values) {
  for (int i = 0; i < count; i++)
    values[i] = (float)(levels[i] - zero) * scale;
}

/* value = level * scale + least */
INLINED void scale_and_add(float scale, float least, const int8_t *restrict levels, int count,
                           float *restrict values) {
  for (int i = 0; i < count; i++)
    values[i] = (float)levels[i] * scale + least;
}

/* value = level * scale - offset. Adding minus the offset would flip the sign of its NaN. */
INLINED void scale_and_subtract(float scale, float offset, const int8_t *restrict levels, int count,
                                float *restrict values) {
  for (int i = 0; i < count; i++)
    values[i] = (float)levels[i] * scale - offset;
}

/* Defines a packing from `struct NAME` and `unpack_NAME`. The structs hold only bytes, so they have
 * no padding and need no alignment. */
#define DEFINE_PACKING(PACKING, NAME, ELEMENTS)                                                    \
  _Static_assert(sizeof(struct NAME) <= PACKED_BYTES_LIMIT, "too many bytes");                     \
  _Static_assert((int)(ELEMENTS) <= PACKED_ELEMENTS_LIMIT, "too many elements");                   \
  const struct packing PACKING = {                                                                 \
      .elements = (ELEMENTS), .bytes = sizeof(struct NAME), .unpack = unpack_##NAME}

/* ---- Formats with one scale for the block */

enum { Q1_0_ELEMENTS = 128 };

struct q1_0 {
  half scale;
  uint8_t is_positive[Q1_0_ELEMENTS / 8];
};

/* Multiplying by -1 would leave the sign of a NaN as it is. */
static void unpack_q1_0(const unsigned char *restrict bytes, float *restrict values) {
  const struct q1_0 *block = (const void *)bytes;
  int8_t levels[Q1_0_ELEMENTS] = {0};
  add_plane(levels, Q1_0_ELEMENTS,
            (struct plane){.bytes = block->is_positive, .bits = 1, .stripe = 1});
  float scale = widen(block->scale);
  const float choices[] = {-scale, scale};
  for (int i = 0; i < Q1_0_ELEMENTS; i++)
    values[i] = choices[levels[i]];
}
DEFINE_PACKING(GGML_Q1_0, q1_0, Q1_0_ELEMENTS);

INLINED void add_small_nibbles(int8_t *restrict levels, const uint8_t *nibbles) {
  add_plane(levels, SMALL, (struct plane){.bytes = nibbles, .bits = 4, .stripe = SMALL / 2});
}

INLINED void add_small_fifth_bits(int8_t *restrict levels, const uint8_t *bits) {
  add_plane(levels, SMALL, (struct plane){.bytes = bits, .bits = 1, .stripe = 1, .shift = 4});
}

struct q4_0 {
  half scale;
  uint8_t nibbles[SMALL / 2];
};

static void unpack_q4_0(const unsigned char *restrict bytes, float *restrict values) {
  enum { ZERO = 8 };
  const struct q4_0 *block = (const void *)bytes;
  int8_t levels[SMALL] = {0};
  add_small_nibbles(levels, block->nibbles);
  scale_about(ZERO, widen(block->scale), levels, SMALL, values);
}
DEFINE_PACKING(GGML_Q4_0, q4_0, SMALL);

struct q4_1 {
  half scale, least;
  uint8_t nibbles[SMALL / 2];
};

static void unpack_q4_1(const unsigned char *restrict bytes, float *restrict values) {
  const struct q4_1 *block = (const void *)bytes;
  int8_t levels[SMALL] = {0};
  add_small_nibbles(levels, block->nibbles);
  scale_and_add(widen(block->scale), widen(block->least), levels, SMALL, values);
}
DEFINE_PACKING(GGML_Q4_1, q4_1, SMALL);

struct q5_0 {
  half scale;
  uint8_t fifth_bits[SMALL / 8];
  uint8_t nibbles[SMALL / 2];
};

static void unpack_q5_0(const unsigned char *restrict bytes, float *restrict values) {
  enum { ZERO = 16 };
  const struct q5_0 *block = (const void *)bytes;
  int8_t levels[SMALL] = {0};
  add_small_nibbles(levels, block->nibbles);
  add_small_fifth_bits(levels, block->fifth_bits);
  scale_about(ZERO, widen(block->scale), levels, SMALL, values);
}
DEFINE_PACKING(GGML_Q5_0, q5_0, SMALL);

struct q5_1 {
  half scale, least;
  uint8_t fifth_bits[SMALL / 8];
  uint8_t nibbles[SMALL / 2];
};

static void unpack_q5_1(const unsigned char *restrict bytes, float *restrict values) {
  const struct q5_1 *block = (const void *)bytes;
  int8_t levels[SMALL] = {0};
  add_small_nibbles(levels, block->nibbles);
  add_small_fifth_bits(levels, block->fifth_bits);
  scale_and_add(widen(block->scale), widen(block->least), levels, SMALL, values);
}
DEFINE_PACKING(GGML_Q5_1, q5_1, SMALL);

struct q8_0 {
  half scale;
  int8_t levels[SMALL];
};

static void unpack_q8_0(const unsigned char *restrict bytes, float *restrict values) {
  const struct q8_0 *block = (const void *)bytes;
  scale_about(0, widen(block->scale), block->levels, SMALL, values);
}
DEFINE_PACKING(GGML_Q8_0, q8_0, SMALL);

struct q8_1 {
  half scale;
  half sum; /* only for dot products */
  int8_t levels[SMALL];
};

static void unpack_q8_1(const unsigned char *restrict bytes, float *restrict values) {
  const struct q8_1 *block = (const void *)bytes;
  scale_about(0, widen(block->scale), block->levels, SMALL, values);
}
DEFINE_PACKING(GGML_Q8_1, q8_1, SMALL);

struct q8_k {
  uint8_t scale[sizeof(float)];
  int8_t levels[LARGE];
  uint8_t sums[LARGE / 16][sizeof(int16_t)]; /* only for dot products */
};

static void unpack_q8_k(const unsigned char *restrict bytes, float *restrict values) {
  const struct q8_k *block = (const void *)bytes;
  float scale;
  memcpy(&scale, block->scale, sizeof scale);
  scale_about(0, scale, block->levels, LARGE, values);
}
DEFINE_PACKING(GGML_Q8_K, q8_k, LARGE);

/* ---- The K-quants, in which each group multiplies the block's scale by a factor of its own */

enum { SHORT_GROUP = 16, SHORT_GROUPS = LARGE / SHORT_GROUP };
enum { LONG_GROUP = 32, LONG_GROUPS = LARGE / LONG_GROUP };

/* Six-bit factors that have a sign are stored with this added. */
enum { FACTOR_ZERO = 32 };

struct q2_k {
  uint8_t factors[SHORT_GROUPS]; /* the low nibble is the scale's, and the high one the offset's */
  uint8_t bit_pairs[LARGE / 4];
  half scale, offset;
};

static void unpack_q2_k(const unsigned char *restrict bytes, float *restrict values) {
  const struct q2_k *block = (const void *)bytes;
  int8_t levels[LARGE] = {0};
  add_plane(levels, LARGE, (struct plane){.bytes = block->bit_pairs, .bits = 2, .stripe = 32});
  float scale = widen(block->scale);
  float offset = widen(block->offset);
  for (int first = 0; first < LARGE; first += SHORT_GROUP) {
    int factors = block->factors[first / SHORT_GROUP];
    scale_and_subtract(scale * (float)(factors & 0xf), offset * (float)(factors >> 4),
                       levels + first, SHORT_GROUP, values + first);
  }
}
DEFINE_PACKING(GGML_Q2_K, q2_k, LARGE);

struct q3_k {
  uint8_t third_bits[LARGE / 8];
  uint8_t bit_pairs[LARGE / 4];
  uint8_t factor_nibbles[SHORT_GROUPS / 2];
  uint8_t factor_tops[SHORT_GROUPS / 4];
  half scale;
};

static void unpack_q3_k(const unsigned char *restrict bytes, float *restrict values) {
  enum { ZERO = 4 };
  const struct q3_k *block = (const void *)bytes;
  int8_t levels[LARGE] = {0};
  add_plane(levels, LARGE, (struct plane){.bytes = block->bit_pairs, .bits = 2, .stripe = 32});
  add_plane(levels, LARGE,
            (struct plane){.bytes = block->third_bits, .bits = 1, .stripe = 32, .shift = 2});
  int8_t factors[SHORT_GROUPS] = {0};
  add_plane(factors, SHORT_GROUPS,
            (struct plane){.bytes = block->factor_nibbles, .bits = 4, .stripe = 8});
  add_plane(factors, SHORT_GROUPS,
            (struct plane){.bytes = block->factor_tops, .bits = 2, .stripe = 4, .shift = 4});
  float scale = widen(block->scale);
  for (int first = 0; first < LARGE; first += SHORT_GROUP) {
    int factor = factors[first / SHORT_GROUP] - FACTOR_ZERO;
    scale_about(ZERO, scale * (float)factor, levels + first, SHORT_GROUP, values + first);
  }
}
DEFINE_PACKING(GGML_Q3_K, q3_k, LARGE);

/* How Q4_K and Q5_K start. Each group has a six-bit factor for the scale and one for the offset.
 * Those of the early half of the groups take the low bits of a byte each. Those of the late half
 * have their top two bits in what that leaves, and the rest in `late_nibbles`. */
struct affine_head {
  half scale, offset;
  uint8_t scale_factors[LONG_GROUPS / 2];
  uint8_t offset_factors[LONG_GROUPS / 2];
  uint8_t late_nibbles[LONG_GROUPS / 2]; /* the low one is the scale's */
};

INLINED void scale_by_head(const struct affine_head *head, const int8_t *restrict levels,
                           float *restrict values) {
  enum { FACTOR_BITS = 6, FACTOR_MASK = (1 << FACTOR_BITS) - 1 };
  float scale = widen(head->scale);
  float offset = widen(head->offset);
  for (int pair = 0; pair < LONG_GROUPS / 2; pair++) {
    int of_scale = head->scale_factors[pair];
    int of_offset = head->offset_factors[pair];
    int early = pair * LONG_GROUP;
    scale_and_subtract(scale * (float)(of_scale & FACTOR_MASK),
                       offset * (float)(of_offset & FACTOR_MASK), levels + early, LONG_GROUP,
                       values + early);
    int nibbles = head->late_nibbles[pair];
    int late = early + LARGE / 2;
    scale_and_subtract(scale * (float)((of_scale >> FACTOR_BITS) << 4 | (nibbles & 0xf)),
                       offset * (float)((of_offset >> FACTOR_BITS) << 4 | nibbles >> 4),
                       levels + late, LONG_GROUP, values + late);
  }
}

struct q4_k {
  struct affine_head head;
  uint8_t nibbles[LARGE / 2];
};

static void unpack_q4_k(const unsigned char *restrict bytes, float *restrict values) {
  const struct q4_k *block = (const void *)bytes;
  int8_t levels[LARGE] = {0};
  add_plane(levels, LARGE, (struct plane){.bytes = block->nibbles, .bits = 4, .stripe = 32});
  scale_by_head(&block->head, levels, values);
}
DEFINE_PACKING(GGML_Q4_K, q4_k, LARGE);

struct q5_k {
  struct affine_head head;
  uint8_t fifth_bits[LARGE / 8];
  uint8_t nibbles[LARGE / 2];
};

static void unpack_q5_k(const unsigned char *restrict bytes, float *restrict values) {
  const struct q5_k *block = (const void *)bytes;
  int8_t levels[LARGE] = {0};
  add_plane(levels, LARGE, (struct plane){.bytes = block->nibbles, .bits = 4, .stripe = 32});
  add_plane(levels, LARGE,
            (struct plane){.bytes = block->fifth_bits, .bits = 1, .stripe = 32, .shift = 4});
  scale_by_head(&block->head, levels, values);
}
DEFINE_PACKING(GGML_Q5_K, q5_k, LARGE);

struct q6_k {
  uint8_t nibbles[LARGE / 2];
  uint8_t top_pairs[LARGE / 4];
  int8_t factors[SHORT_GROUPS];
  half scale;
};

static void unpack_q6_k(const unsigned char *restrict bytes, float *restrict values) {
  enum { ZERO = 32 };
  const struct q6_k *block = (const void *)bytes;
  int8_t levels[LARGE] = {0};
  add_plane(levels, LARGE, (struct plane){.bytes = block->nibbles, .bits = 4, .stripe = 64});
  add_plane(levels, LARGE,
            (struct plane){.bytes = block->top_pairs, .bits = 2, .stripe = 32, .shift = 4});
  float scale = widen(block->scale);
  for (int first = 0; first < LARGE; first += SHORT_GROUP) {
    int8_t factor = block->factors[first / SHORT_GROUP];
    scale_about(ZERO, scale * (float)factor, levels + first, SHORT_GROUP, values + first);
  }
}
DEFINE_PACKING(GGML_Q6_K, q6_k, LARGE);

/* ---- Four-bit codes for unevenly spaced levels */

static const int8_t IQ4_LEVELS[16] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                      1,    13,   25,  38,  53,  69,  89,  113};

struct iq4_nl {
  half scale;
  uint8_t codes[SMALL / 2];
};

static void unpack_iq4_nl(const unsigned char *restrict bytes, float *restrict values) {
  const struct iq4_nl *block = (const void *)bytes;
  int8_t levels[SMALL] = {0};
  add_small_nibbles(levels, block->codes);
  look_up(levels, SMALL, IQ4_LEVELS);
  scale_about(0, widen(block->scale), levels, SMALL, values);
}
DEFINE_PACKING(GGML_IQ4_NL, iq4_nl, SMALL);

struct iq4_xs {
  half scale;
  uint8_t factor_tops[LONG_GROUPS / 4];
  uint8_t factor_nibbles[LONG_GROUPS / 2];
  uint8_t codes[LARGE / 2];
};

static void unpack_iq4_xs(const unsigned char *restrict bytes, float *restrict values) {
  const struct iq4_xs *block = (const void *)bytes;
  int8_t levels[LARGE] = {0};
  add_plane(levels, LARGE, (struct plane){.bytes = block->codes, .bits = 4, .stripe = 16});
  look_up(levels, LARGE, IQ4_LEVELS);
  int8_t factors[LONG_GROUPS] = {0};
  add_plane(factors, LONG_GROUPS,
            (struct plane){.bytes = block->factor_nibbles, .bits = 4, .stripe = 1});
  add_plane(factors, LONG_GROUPS,
            (struct plane){.bytes = block->factor_tops, .bits = 2, .stripe = 1, .shift = 4});
  float scale = widen(block->scale);
  for (int first = 0; first < LARGE; first += LONG_GROUP) {
    int factor = factors[first / LONG_GROUP] - FACTOR_ZERO;
    scale_about(0, scale * (float)factor, levels + first, LONG_GROUP, values + first);
  }
}
DEFINE_PACKING(GGML_IQ4_XS, iq4_xs, LARGE);

/* Twice the values of E2M1, so the scales are halved. ggml has no minus zero among them. */
static const int8_t FP4_LEVELS[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

struct mxfp4 {
  uint8_t exponent; /* E8M0, but ggml takes 255 for one more power of two and not for NaN */
  uint8_t codes[SMALL / 2];
};

static void unpack_mxfp4(const unsigned char *restrict bytes, float *restrict values) {
  const struct mxfp4 *block = (const void *)bytes;
  int8_t levels[SMALL] = {0};
  add_small_nibbles(levels, block->codes);
  look_up(levels, SMALL, FP4_LEVELS);
  /* The least two scales are subnormal, so each is made as a product of two normal numbers. */
  int exponent = block->exponent - FLOAT_BIAS - 1;
  float scale = two_to_the(exponent / 2) * two_to_the(exponent - exponent / 2);
  scale_about(0, scale, levels, SMALL, values);
}
DEFINE_PACKING(GGML_MXFP4, mxfp4, SMALL);

enum { NVFP4_ELEMENTS = 64 };

struct nvfp4 {
  uint8_t scales[NVFP4_ELEMENTS / SHORT_GROUP];
  uint8_t codes[NVFP4_ELEMENTS / 2];
};

/* E4M3 with no sign. ggml takes the byte of its NaN for 0, and otherwise ignores the top bit. */
INLINED float nvfp4_scale(int stored) {
  enum { FRACTION_BITS = 3, BIAS = 7, NAN_BYTE = 0x7f };
  if (stored == NAN_BYTE)
    return 0;
  int fraction = stored & ((1 << FRACTION_BITS) - 1);
  return magnitude_of((stored >> FRACTION_BITS) & 0xf, fraction, FRACTION_BITS, BIAS) / 2;
}

static void unpack_nvfp4(const unsigned char *restrict bytes, float *restrict values) {
  const struct nvfp4 *block = (const void *)bytes;
  int8_t levels[NVFP4_ELEMENTS] = {0};
  add_plane(levels, NVFP4_ELEMENTS, (struct plane){.bytes = block->codes, .bits = 4, .stripe = 8});
  look_up(levels, NVFP4_ELEMENTS, FP4_LEVELS);
  for (int first = 0; first < NVFP4_ELEMENTS; first += SHORT_GROUP)
    scale_about(0, nvfp4_scale(block->scales[first / SHORT_GROUP]), levels + first, SHORT_GROUP,
                values + first);
}
DEFINE_PACKING(GGML_NVFP4, nvfp4, NVFP4_ELEMENTS);

/* ---- Three levels: -1, 0 and 1 */

enum { TERNARY_ZERO = 1 };

struct tq1_0 {
  uint8_t first_stripe[32], second_stripe[16]; /* five levels in each byte */
  uint8_t last_stripe[4];                      /* four in each */
  half scale;
};

/* A byte is a fraction of 256, whose first `digits` digits in base 3 are levels. All the first
 * digits of a stripe come before the second ones. Returns where the next levels go. */
INLINED int8_t *read_ternary_stripe(int8_t *restrict levels, const uint8_t *restrict stripe,
                                    int length, int digits) {
  for (int digit = 0, power = 1; digit < digits; digit++, power *= 3, levels += length)
    for (int i = 0; i < length; i++)
      levels[i] = (int8_t)(3 * (uint8_t)(stripe[i] * power) >> CHAR_BIT);
  return levels;
}

static void unpack_tq1_0(const unsigned char *restrict bytes, float *restrict values) {
  const struct tq1_0 *block = (const void *)bytes;
  int8_t levels[LARGE];
  int8_t *next = read_ternary_stripe(levels, block->first_stripe, sizeof block->first_stripe, 5);
  next = read_ternary_stripe(next, block->second_stripe, sizeof block->second_stripe, 5);
  read_ternary_stripe(next, block->last_stripe, sizeof block->last_stripe, 4);
  scale_about(TERNARY_ZERO, widen(block->scale), levels, LARGE, values);
}
DEFINE_PACKING(GGML_TQ1_0, tq1_0, LARGE);

struct tq2_0 {
  uint8_t bit_pairs[LARGE / 4];
  half scale;
};

static void unpack_tq2_0(const unsigned char *restrict bytes, float *restrict values) {
  const struct tq2_0 *block = (const void *)bytes;
  int8_t levels[LARGE] = {0};
  add_plane(levels, LARGE, (struct plane){.bytes = block->bit_pairs, .bits = 2, .stripe = 32});
  scale_about(TERNARY_ZERO, widen(block->scale), levels, LARGE, values);
}
DEFINE_PACKING(GGML_TQ2_0, tq2_0, LARGE);
