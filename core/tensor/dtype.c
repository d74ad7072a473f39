#include "tensor/dtype.h"

#include "base/numbers.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct float_format HALF = {5, 10, 15, true, SPECIALS_IEEE, false},
                                 BRAIN = {8, 7, 127, true, SPECIALS_IEEE, false},
                                 E5M2 = {5, 2, 15, true, SPECIALS_IEEE, false},
                                 E4M3FN = {4, 3, 7, true, SPECIALS_TOP_IS_NAN, true},
                                 E5M2FNUZ = {5, 2, 16, true, SPECIALS_NO_MINUS_ZERO, false},
                                 E4M3FNUZ = {4, 3, 8, true, SPECIALS_NO_MINUS_ZERO, false},
                                 E8M0FNU = {8, 0, 127, false, SPECIALS_TOP_IS_NAN, false},
                                 E5M3FNU = {5, 3, 15, false, SPECIALS_TOP_IS_NAN, true};

static inline double decode_narrow(const struct float_format *format, uint64_t bits);

static double unpack_nibble(const unsigned char *block, int slot) {
  return *block >> 4 * slot & 15;
}

static double unpack_pair(const unsigned char *block, int slot) {
  return *block >> 2 * slot & 3;
}

/* These blocks start with a float16 scale. */
static double scaled(const unsigned char *block, int level) {
  return level * decode_narrow(&HALF, block[0] | (uint64_t)block[1] << 8);
}

static double unpack_q8_0(const unsigned char *block, int slot) {
  return scaled(block, (signed char)block[2 + slot]);
}

/* The low nibbles hold the first sixteen elements. */
static double unpack_q4_0(const unsigned char *block, int slot) {
  return scaled(block, (int)unpack_nibble(block + 2 + slot % 16, slot / 16) - 8);
}

static const struct packing NIBBLES = {2, 1, unpack_nibble}, PAIRS = {4, 1, unpack_pair},
                            Q8_0 = {32, 34, unpack_q8_0}, Q4_0 = {32, 18, unpack_q4_0};

#define RAW(name, bytes)                                                                           \
  { name, NUMBER_BITS, .size = (bytes), .is_raw = true }

static const struct dtype DTYPES[] = {
    {"bool", NUMBER_BOOL, .size = 1},
    {"int8", NUMBER_SIGNED, .size = 1},
    {"int16", NUMBER_SIGNED, .size = 2},
    {"int32", NUMBER_SIGNED, .size = 4},
    {"int64", NUMBER_SIGNED, .size = 8},
    {"uint8", NUMBER_UNSIGNED, .size = 1},
    {"uint16", NUMBER_UNSIGNED, .size = 2},
    {"uint32", NUMBER_UNSIGNED, .size = 4},
    {"uint64", NUMBER_UNSIGNED, .size = 8},
    {"float16", NUMBER_REAL, .size = 2, .format = &HALF},
    {"bfloat16", NUMBER_REAL, .size = 2, .format = &BRAIN},
    {"float32", NUMBER_REAL, .size = 4},
    {"float64", NUMBER_REAL, .size = 8},
    {"float8_e5m2", NUMBER_REAL, .size = 1, .format = &E5M2},
    {"float8_e4m3fn", NUMBER_REAL, .size = 1, .format = &E4M3FN},
    {"float8_e5m2fnuz", NUMBER_REAL, .size = 1, .format = &E5M2FNUZ},
    {"float8_e4m3fnuz", NUMBER_REAL, .size = 1, .format = &E4M3FNUZ},
    {"float8_e8m0fnu", NUMBER_REAL, .size = 1, .format = &E8M0FNU},
    {"float8_e5m3fnu", NUMBER_REAL, .size = 1, .format = &E5M3FNU},
    /* PyTorch prints each byte, which holds two values, as a whole number with a point. */
    {"float4_e2m1fn_x2", NUMBER_REAL, .size = 1, .is_raw = true},
    {"complex32", NUMBER_COMPLEX, .size = 4, .format = &HALF},
    {"bcomplex32", NUMBER_COMPLEX, .size = 4, .format = &BRAIN},
    {"complex64", NUMBER_COMPLEX, .size = 8},
    {"complex128", NUMBER_COMPLEX, .size = 16},
    {"qint8", NUMBER_SIGNED, .size = 1, .is_quantized = true},
    {"quint8", NUMBER_UNSIGNED, .size = 1, .is_quantized = true},
    {"qint32", NUMBER_SIGNED, .size = 4, .is_quantized = true},
    {"quint4x2", NUMBER_UNSIGNED, .size = 1, .packing = &NIBBLES, .is_quantized = true},
    {"quint2x4", NUMBER_UNSIGNED, .size = 1, .packing = &PAIRS, .is_quantized = true},
    {"q8_0", NUMBER_SIGNED, .size = 1, .packing = &Q8_0, .is_quantized = true},
    {"q4_0", NUMBER_SIGNED, .size = 1, .packing = &Q4_0, .is_quantized = true},
    // clang-format off
    RAW("bits1x8", 1), RAW("bits2x4", 1), RAW("bits4x2", 1), RAW("bits8", 1), RAW("bits16", 2),
    RAW("uint1", 1), RAW("uint2", 1), RAW("uint3", 1), RAW("uint4", 1), RAW("uint5", 1),
    RAW("uint6", 1), RAW("uint7", 1),
    RAW("int1", 1), RAW("int2", 1), RAW("int3", 1), RAW("int4", 1), RAW("int5", 1),
    RAW("int6", 1), RAW("int7", 1),
    // clang-format on
};

const struct dtype *dtype_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
    if (string_equals(DTYPES[i].name, name))
      return &DTYPES[i];
  return NULL;
}

const struct dtype *dtype_spelled(const char *spelling) {
  static const char *const OTHER_NAMES[][2] = {{"float16", " half fp16 f16 "},
                                               {"bfloat16", " bf16 "},
                                               {"float32", " float fp32 f32 single "},
                                               {"float64", " double fp64 f64 "},
                                               {"int8", " char i8 int8_t "},
                                               {"int16", " short i16 int16_t "},
                                               {"int32", " int i32 int32_t "},
                                               {"int64", " long i64 int64_t "},
                                               {"uint8", " byte u8 uint8_t "},
                                               {"uint16", " u16 uint16_t "},
                                               {"uint32", " u32 uint32_t "},
                                               {"uint64", " u64 uint64_t "},
                                               {"complex32", " chalf complexhalf "},
                                               {"complex64", " cfloat complexfloat "},
                                               {"complex128", " cdouble complexdouble "},
                                               {"float8_e4m3fn", " e4m3 e4m3fn fp8_e4m3 "},
                                               {"float8_e5m2", " e5m2 fp8_e5m2 "}};
  const char *name = spelling + strlen(spelling);
  while (name > spelling && !strchr(".:", name[-1])) /* torch.float16, np.float16, at::kHalf */
    name--;
  name += name[0] == 'k' && name[1] >= 'A' && name[1] <= 'Z';
  for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
    if (strcasecmp(DTYPES[i].name, name) == 0)
      return &DTYPES[i];
  char word[32];
  snprintf(word, sizeof word, " %s ", name);
  for (size_t i = 0; i < COUNT_OF(OTHER_NAMES); i++)
    if (strcasestr(OTHER_NAMES[i][1], word))
      return dtype_named(OTHER_NAMES[i][0]);
  return NULL;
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
  unsigned width = fraction_bits + (unsigned)format->exponent_bits;
  uint64_t magnitude = low_bits(bits, width), all_ones = low_bits(UINT64_MAX, width);
  uint64_t fraction = low_bits(bits, fraction_bits), exponent = magnitude >> fraction_bits;
  double sign = format->is_signed && bits >> width ? -1 : 1;
  if (format->specials == SPECIALS_IEEE && exponent == all_ones >> fraction_bits)
    return fraction ? NAN : sign * INFINITY;
  if (format->specials == SPECIALS_TOP_IS_NAN && magnitude == all_ones)
    return NAN;
  if (format->specials == SPECIALS_NO_MINUS_ZERO && magnitude == 0 && sign < 0)
    return NAN;
  bool subnormal = exponent == 0 && fraction_bits > 0;
  uint64_t significand = subnormal ? fraction : fraction | UINT64_C(1) << fraction_bits;
  return sign * (double)significand *
         power_of_two((int)exponent + subnormal - format->bias - format->fraction_bits);
}

static double decode_real(const struct dtype *dtype, const void *bytes, size_t size) {
  union {
    uint64_t bits;
    float single;
    double wide;
  } value = {0};
  memcpy(&value, bytes, size);
  if (dtype->format)
    return decode_narrow(dtype->format, value.bits);
  return dtype->is_raw ? (double)value.bits : size == sizeof(float) ? value.single : value.wide;
}

static union number integer_from_bits(const struct dtype *dtype, uint64_t bits) {
  unsigned width = 8 * (unsigned)dtype->size;
  if (dtype->kind == NUMBER_BOOL)
    return (union number){.integer = bits != 0};
  return (union number){.integer = dtype->kind == NUMBER_SIGNED ? sign_extend(bits, width)
                                                                : (int64_t)low_bits(bits, width)};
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

long double number_real(enum number_kind kind, union number number) {
  if (kind == NUMBER_COMPLEX) /* hypot would let an infinity hide a NaN */
    return isnan(number.real) || isnan(number.imag) ? NAN : hypot(number.real, number.imag);
  if (kind == NUMBER_REAL)
    return number.real;
  return kind == NUMBER_SIGNED ? (long double)number.integer
                               : (long double)(uint64_t)number.integer;
}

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
  else if (dtype->kind == NUMBER_REAL && dtype->format == &BRAIN)
    DECODE_EACH(uint16_t, ((union {
                            uint32_t bits;
                            float real;
                          }){(uint32_t)value << 16})
                              .real)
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
  else
    for (size_t i = 0; i < count; i++)
      reals[i] = (double)number_real(
          dtype->kind, dtype_decode(dtype, (const char *)bytes + i * (size_t)dtype->size));
}
