#include "tensor/dtype.h"

#include "base/numbers.h"
#include "base/text.h"
#include "tensor/ggml_blocks.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct float_format HALF = {
    .exponent_bits = 5,
    .fraction_bits = 10,
    .bias = 15,
    .is_signed = true,
    .specials = SPECIALS_IEEE,
};
static const struct float_format BFLOAT16 = {
    .exponent_bits = 8,
    .fraction_bits = 7,
    .bias = 127,
    .is_signed = true,
    .specials = SPECIALS_IEEE,
};
static const struct float_format E5M2 = {
    .exponent_bits = 5,
    .fraction_bits = 2,
    .bias = 15,
    .is_signed = true,
    .specials = SPECIALS_IEEE,
};
static const struct float_format E4M3FN = {
    .exponent_bits = 4,
    .fraction_bits = 3,
    .bias = 7,
    .is_signed = true,
    .specials = SPECIALS_TOP_IS_NAN,
    .saturates = true,
};
static const struct float_format E5M2FNUZ = {
    .exponent_bits = 5,
    .fraction_bits = 2,
    .bias = 16,
    .is_signed = true,
    .specials = SPECIALS_NO_MINUS_ZERO,
};
static const struct float_format E4M3FNUZ = {
    .exponent_bits = 4,
    .fraction_bits = 3,
    .bias = 8,
    .is_signed = true,
    .specials = SPECIALS_NO_MINUS_ZERO,
};
static const struct float_format E8M0FNU = {
    .exponent_bits = 8,
    .fraction_bits = 0,
    .bias = 127,
    .is_signed = false,
    .specials = SPECIALS_TOP_IS_NAN,
};
static const struct float_format E5M3FNU = {
    .exponent_bits = 5,
    .fraction_bits = 3,
    .bias = 15,
    .is_signed = false,
    .specials = SPECIALS_TOP_IS_NAN,
    .saturates = true,
};

static void unpack_nibbles(const unsigned char *restrict block, float *restrict values) {
  values[0] = (float)(*block & 0xf);
  values[1] = (float)(*block >> 4);
}

static void unpack_bit_pairs(const unsigned char *restrict block, float *restrict values) {
  for (int slot = 0; slot < 4; slot++)
    values[slot] = (float)((*block >> (2 * slot)) & 0x3);
}

static const struct packing NIBBLES = {.elements = 2, .bytes = 1, .unpack = unpack_nibbles};
static const struct packing BIT_PAIRS = {.elements = 4, .bytes = 1, .unpack = unpack_bit_pairs};

#define GGML_BLOCKS(NAME, PACKING)                                                                 \
  { .name = (NAME), .kind = NUMBER_SIGNED, .size = 1, .packing = &(PACKING), .is_quantized = true }

static const struct dtype DTYPES[] = {
    {.name = "bool", .kind = NUMBER_BOOL, .size = 1},
    {.name = "int8", .kind = NUMBER_SIGNED, .size = 1},
    {.name = "int16", .kind = NUMBER_SIGNED, .size = 2},
    {.name = "int32", .kind = NUMBER_SIGNED, .size = 4},
    {.name = "int64", .kind = NUMBER_SIGNED, .size = 8},
    {.name = "uint8", .kind = NUMBER_UNSIGNED, .size = 1},
    {.name = "uint16", .kind = NUMBER_UNSIGNED, .size = 2},
    {.name = "uint32", .kind = NUMBER_UNSIGNED, .size = 4},
    {.name = "uint64", .kind = NUMBER_UNSIGNED, .size = 8},
    {.name = "float16", .kind = NUMBER_REAL, .size = 2, .format = &HALF},
    {.name = "bfloat16", .kind = NUMBER_REAL, .size = 2, .format = &BFLOAT16},
    {.name = "float32", .kind = NUMBER_REAL, .size = 4},
    {.name = "float64", .kind = NUMBER_REAL, .size = 8},
    {.name = "float8_e5m2", .kind = NUMBER_REAL, .size = 1, .format = &E5M2},
    {.name = "float8_e4m3fn", .kind = NUMBER_REAL, .size = 1, .format = &E4M3FN},
    {.name = "float8_e5m2fnuz", .kind = NUMBER_REAL, .size = 1, .format = &E5M2FNUZ},
    {.name = "float8_e4m3fnuz", .kind = NUMBER_REAL, .size = 1, .format = &E4M3FNUZ},
    {.name = "float8_e8m0fnu", .kind = NUMBER_REAL, .size = 1, .format = &E8M0FNU},
    {.name = "float8_e5m3fnu", .kind = NUMBER_REAL, .size = 1, .format = &E5M3FNU},
    /* PyTorch prints each byte, which holds two values, as a whole number with a point. */
    {.name = "float4_e2m1fn_x2", .kind = NUMBER_REAL, .size = 1, .is_raw = true},
    {.name = "complex32", .kind = NUMBER_COMPLEX, .size = 4, .format = &HALF},
    {.name = "bcomplex32", .kind = NUMBER_COMPLEX, .size = 4, .format = &BFLOAT16},
    {.name = "complex64", .kind = NUMBER_COMPLEX, .size = 8},
    {.name = "complex128", .kind = NUMBER_COMPLEX, .size = 16},
    {.name = "qint8", .kind = NUMBER_SIGNED, .size = 1, .is_quantized = true},
    {.name = "quint8", .kind = NUMBER_UNSIGNED, .size = 1, .is_quantized = true},
    {.name = "qint32", .kind = NUMBER_SIGNED, .size = 4, .is_quantized = true},
    {.name = "quint4x2",
     .kind = NUMBER_UNSIGNED,
     .size = 1,
     .packing = &NIBBLES,
     .is_quantized = true},
    {.name = "quint2x4",
     .kind = NUMBER_UNSIGNED,
     .size = 1,
     .packing = &BIT_PAIRS,
     .is_quantized = true},
    GGML_BLOCKS("q1_0", GGML_Q1_0),
    GGML_BLOCKS("q4_0", GGML_Q4_0),
    GGML_BLOCKS("q4_1", GGML_Q4_1),
    GGML_BLOCKS("q5_0", GGML_Q5_0),
    GGML_BLOCKS("q5_1", GGML_Q5_1),
    GGML_BLOCKS("q8_0", GGML_Q8_0),
    GGML_BLOCKS("q8_1", GGML_Q8_1),
    GGML_BLOCKS("q2_k", GGML_Q2_K),
    GGML_BLOCKS("q3_k", GGML_Q3_K),
    GGML_BLOCKS("q4_k", GGML_Q4_K),
    GGML_BLOCKS("q5_k", GGML_Q5_K),
    GGML_BLOCKS("q6_k", GGML_Q6_K),
    GGML_BLOCKS("q8_k", GGML_Q8_K),
    GGML_BLOCKS("iq4_nl", GGML_IQ4_NL),
    GGML_BLOCKS("iq4_xs", GGML_IQ4_XS),
    GGML_BLOCKS("tq1_0", GGML_TQ1_0),
    GGML_BLOCKS("tq2_0", GGML_TQ2_0),
    GGML_BLOCKS("mxfp4", GGML_MXFP4),
    GGML_BLOCKS("nvfp4", GGML_NVFP4),
    {.name = "bits1x8", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "bits2x4", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "bits4x2", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "bits8", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "bits16", .kind = NUMBER_BITS, .size = 2, .is_raw = true},
    {.name = "uint1", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "uint2", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "uint3", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "uint4", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "uint5", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "uint6", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "uint7", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "int1", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "int2", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "int3", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "int4", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "int5", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "int6", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
    {.name = "int7", .kind = NUMBER_BITS, .size = 1, .is_raw = true},
};

const struct dtype *dtype_at(size_t index) {
  return index < COUNT_OF(DTYPES) ? &DTYPES[index] : NULL;
}

const struct dtype *dtype_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
    if (string_equals(DTYPES[i].name, name))
      return &DTYPES[i];
  return NULL;
}

static const struct {
  const char *name;
  const char *aliases; /* each has a space on both sides */
} ALIASES[] = {
    {.name = "float16", .aliases = " half fp16 f16 "},
    {.name = "bfloat16", .aliases = " bf16 "},
    {.name = "float32", .aliases = " float fp32 f32 single "},
    {.name = "float64", .aliases = " double fp64 f64 "},
    {.name = "int8", .aliases = " char i8 int8_t "},
    {.name = "int16", .aliases = " short i16 int16_t "},
    {.name = "int32", .aliases = " int i32 int32_t "},
    {.name = "int64", .aliases = " long i64 int64_t "},
    {.name = "uint8", .aliases = " byte u8 uint8_t "},
    {.name = "uint16", .aliases = " u16 uint16_t "},
    {.name = "uint32", .aliases = " u32 uint32_t "},
    {.name = "uint64", .aliases = " u64 uint64_t "},
    {.name = "complex32", .aliases = " chalf complexhalf "},
    {.name = "complex64", .aliases = " cfloat complexfloat "},
    {.name = "complex128", .aliases = " cdouble complexdouble "},
    {.name = "float8_e4m3fn", .aliases = " e4m3 e4m3fn fp8_e4m3 "},
    {.name = "float8_e5m2", .aliases = " e5m2 fp8_e5m2 "},
};

/* Skips the `torch.` of `torch.float16`, the `at::k` of `at::kHalf`, and the like. */
static const char *without_prefix(const char *spelling) {
  const char *name = spelling + strlen(spelling);
  while (name > spelling && !strchr(".:", name[-1]))
    name--;
  if (name[0] == 'k' && name[1] >= 'A' && name[1] <= 'Z')
    name++;
  return name;
}

const struct dtype *dtype_spelled(const char *spelling) {
  enum { WORD_BYTES = 32 }; /* more than any alias takes */
  const char *name = without_prefix(spelling);
  for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
    if (strcasecmp(DTYPES[i].name, name) == 0)
      return &DTYPES[i];
  char word[WORD_BYTES];
  snprintf(word, sizeof word, " %s ", name);
  for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
    if (strcasestr(ALIASES[i].aliases, word))
      return dtype_named(ALIASES[i].name);
  return NULL;
}

const struct dtype *dtype_of_parts(const struct dtype *dtype) {
  if (dtype->kind != NUMBER_COMPLEX)
    return dtype;
  const struct dtype *part = DTYPES;
  while (part->kind != NUMBER_REAL || part->format != dtype->format ||
         2 * part->size != dtype->size)
    part++;
  return part;
}

char dtype_numpy_kind(const struct dtype *dtype) {
  static const char LETTERS[] = {[NUMBER_BOOL] = 'b',
                                 [NUMBER_SIGNED] = 'i',
                                 [NUMBER_UNSIGNED] = 'u',
                                 [NUMBER_REAL] = 'f',
                                 [NUMBER_COMPLEX] = 'c'};
  if (dtype->is_raw || dtype->is_quantized ||
      (dtype->format && !string_equals(dtype->name, "float16")))
    return 0;
  return LETTERS[dtype->kind];
}

/* ldexp(1, exponent), several times faster. */
static double power_of_two(int exponent) {
  uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

static inline double decode_narrow(const struct float_format *format, uint64_t bits) {
  unsigned fraction_bits = (unsigned)format->fraction_bits;
  unsigned magnitude_bits = fraction_bits + (unsigned)format->exponent_bits;
  uint64_t all_ones = low_bits(UINT64_MAX, magnitude_bits);
  uint64_t magnitude = low_bits(bits, magnitude_bits);
  uint64_t fraction = low_bits(bits, fraction_bits);
  uint64_t exponent = magnitude >> fraction_bits;
  double sign = format->is_signed && (bits >> magnitude_bits) ? -1 : 1;
  if (format->specials == SPECIALS_IEEE && exponent == all_ones >> fraction_bits)
    return fraction ? NAN : sign * INFINITY;
  if (format->specials == SPECIALS_TOP_IS_NAN && magnitude == all_ones)
    return NAN;
  if (format->specials == SPECIALS_NO_MINUS_ZERO && magnitude == 0 && sign < 0)
    return NAN;
  /* A subnormal has no leading 1, and is scaled as if its exponent were 1. Adding the flag to the
   * exponent spares a branch for each element. */
  bool is_subnormal = exponent == 0 && fraction_bits > 0;
  uint64_t significand = is_subnormal ? fraction : fraction | (UINT64_C(1) << fraction_bits);
  return sign * (double)significand *
         power_of_two((int)exponent + is_subnormal - format->bias - format->fraction_bits);
}

/* A bfloat16 is the upper half of a float32. */
static inline float decode_bfloat16(uint16_t bits) {
  union {
    uint32_t bits;
    float real;
  } widened = {.bits = (uint32_t)bits << (CHAR_BIT * sizeof bits)};
  return widened.real;
}

/* Decodes a real element, or one part of a complex one, of `size` bytes. */
static double decode_real(const struct dtype *dtype, const void *bytes, size_t size) {
  union {
    uint64_t bits;
    float single;
    double wide;
  } value = {0};
  memcpy(&value, bytes, size);
  if (dtype->format)
    return decode_narrow(dtype->format, value.bits);
  if (dtype->is_raw)
    return (double)value.bits;
  return size == sizeof(float) ? value.single : value.wide;
}

static union number integer_from_bits(const struct dtype *dtype, uint64_t bits) {
  unsigned width = CHAR_BIT * (unsigned)dtype->size;
  if (dtype->kind == NUMBER_BOOL)
    return (union number){.integer = bits != 0};
  if (dtype->kind == NUMBER_SIGNED)
    return (union number){.integer = sign_extend(bits, width)};
  return (union number){.integer = (int64_t)low_bits(bits, width)};
}

union number dtype_decode(const struct dtype *dtype, const void *bytes) {
  size_t size = (size_t)dtype->size;
  if (dtype->kind == NUMBER_REAL)
    return (union number){.real = decode_real(dtype, bytes, size), .imag = 0};
  if (dtype->kind == NUMBER_COMPLEX)
    return (union number){.real = decode_real(dtype, bytes, size / 2),
                          .imag = decode_real(dtype, (const char *)bytes + size / 2, size / 2)};
  uint64_t bits = 0;
  memcpy(&bits, bytes, size);
  return integer_from_bits(dtype, bits);
}

union number dtype_negate(const struct dtype *dtype, union number number) {
  if (number_is_integer(dtype->kind))
    return integer_from_bits(dtype, 0 - (uint64_t)number.integer);
  return (union number){.real = -number.real, .imag = -number.imag};
}

static long double magnitude_of(union number number) {
  if (isnan(number.real) || isnan(number.imag)) /* hypot would let an infinity hide it */
    return NAN;
  double magnitude = hypot(number.real, number.imag);
  return isinf(magnitude) ? hypotl(number.real, number.imag) : magnitude;
}

static double round_keeping_finite(long double real) {
  return real > DBL_MAX && isfinite(real) ? DBL_MAX : (double)real;
}

long double number_real(enum number_kind kind, union number number) {
  if (kind == NUMBER_COMPLEX)
    return magnitude_of(number);
  if (kind == NUMBER_REAL)
    return number.real;
  return kind == NUMBER_SIGNED ? (long double)number.integer
                               : (long double)(uint64_t)number.integer;
}

/* Each common dtype gets a loop of its own, in which nothing depends on the dtype. `expression`
 * sees the stored element as `value`. */
#define DECODE_EACH(type, expression)                                                              \
  for (size_t i = 0; i < count; i++) {                                                             \
    type value = ((const type *)bytes)[i];                                                         \
    reals[i] = (double)(expression);                                                               \
  }

void dtype_decode_reals(const struct dtype *dtype, const void *bytes, size_t count, double *reals) {
  bool is_plain_real = dtype->kind == NUMBER_REAL && !dtype->format;
  if (is_plain_real && dtype->size == 4)
    DECODE_EACH(float, value)
  else if (is_plain_real && dtype->size == 8)
    DECODE_EACH(double, value)
  else if (dtype->kind == NUMBER_REAL && dtype->format == &BFLOAT16)
    DECODE_EACH(uint16_t, decode_bfloat16(value))
  else if (dtype->kind == NUMBER_REAL && dtype->format == &HALF)
    DECODE_EACH(uint16_t, decode_narrow(&HALF, value))
  else if (dtype->kind == NUMBER_SIGNED && dtype->size == 8)
    DECODE_EACH(int64_t, value)
  else if (dtype->kind == NUMBER_SIGNED && dtype->size == 4)
    DECODE_EACH(int32_t, value)
  else if (dtype->kind == NUMBER_UNSIGNED && dtype->size == 1)
    DECODE_EACH(uint8_t, value)
  else if (dtype->kind == NUMBER_BOOL)
    DECODE_EACH(uint8_t, value != 0)
  else if (dtype->kind == NUMBER_SIGNED && dtype->size == 2)
    DECODE_EACH(int16_t, value)
  else if (dtype->kind == NUMBER_UNSIGNED && dtype->size == 2)
    DECODE_EACH(uint16_t, value)
  else if (dtype->kind == NUMBER_UNSIGNED && dtype->size == 4)
    DECODE_EACH(uint32_t, value)
  else
    for (size_t i = 0; i < count; i++)
      reals[i] = round_keeping_finite(number_real(
          dtype->kind, dtype_decode(dtype, (const char *)bytes + i * (size_t)dtype->size)));
}
