#include "tensor/encode.h"

#include "base/numbers.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* The bit patterns of a narrow format that are not reached by rounding. */
struct special_bits {
  uint64_t sign;
  uint64_t nan;
  uint64_t largest;  /* the greatest finite magnitude */
  uint64_t infinity; /* only SPECIALS_IEEE has one */
};

static struct special_bits special_bits_of(const struct float_format *format) {
  int fraction_bits = format->fraction_bits;
  unsigned magnitude_bits = (unsigned)(fraction_bits + format->exponent_bits);
  uint64_t all_ones = low_bits(UINT64_MAX, magnitude_bits);
  struct special_bits special = {.sign = UINT64_C(1) << magnitude_bits};
  if (format->specials == SPECIALS_NO_MINUS_ZERO) {
    special.nan = special.sign;
    special.largest = all_ones;
  } else if (format->specials == SPECIALS_TOP_IS_NAN) {
    special.nan = all_ones;
    special.largest = all_ones - 1;
  } else {
    special.infinity = (all_ones >> fraction_bits) << fraction_bits;
    special.nan = special.infinity | (UINT64_C(1) << (fraction_bits - 1));
    special.largest = special.infinity - 1;
  }
  return special;
}

/* Returns the exponent and fraction bits that are nearest to a finite value. They may lie outside
 * the format's range at either end. */
static int64_t round_magnitude(const struct float_format *format, float value) {
  int fraction_bits = format->fraction_bits;
  bool has_subnormals = fraction_bits > 0;
  int least_exponent = has_subnormals ? 1 - format->bias : -format->bias;
  int exponent = value == 0 ? least_exponent : MAX(ilogbf(value), least_exponent);
  /* The significand keeps its leading bit, so that rounding up carries into the exponent. */
  int64_t significand = (int64_t)nearbyint(ldexp(fabsf(value), fraction_bits - exponent));
  return (int64_t)(exponent + format->bias - 1) * (INT64_C(1) << fraction_bits) + significand;
}

static uint64_t encode_narrow(const struct float_format *format, float value) {
  struct special_bits special = special_bits_of(format);
  if (isnan(value))
    return special.nan;
  uint64_t sign = format->is_signed && signbit(value) ? special.sign : 0;
  int64_t magnitude = isfinite(value) ? round_magnitude(format, value) : INT64_MAX;
  if (magnitude > (int64_t)special.largest) {
    if (format->saturates)
      return sign | special.largest;
    return format->specials == SPECIALS_IEEE ? sign | special.infinity : special.nan;
  }
  if (magnitude <= 0)
    return format->specials == SPECIALS_NO_MINUS_ZERO ? 0 : sign;
  return sign | (uint64_t)magnitude;
}

/* Narrow formats are reached through float32, so they are rounded twice, as in PyTorch. */
static void encode_real(const struct dtype *dtype, long double value, void *bytes, size_t size) {
  union {
    uint64_t bits;
    float single;
    double wide;
  } encoded;
  if (dtype->format)
    encoded.bits = encode_narrow(dtype->format, (float)value);
  else if (size == sizeof(float))
    encoded.single = (float)value;
  else
    encoded.wide = (double)value;
  memcpy(bytes, &encoded, size);
}

static long double real_part(struct typed_number value) {
  return value.kind == NUMBER_COMPLEX ? value.number.real : number_real(value.kind, value.number);
}

static double imaginary_part(struct typed_number value) {
  return value.kind == NUMBER_COMPLEX ? value.number.imag : 0;
}

static bool takes_integers(const struct dtype *dtype) {
  return number_is_integer(dtype->kind) || dtype->is_raw;
}

static long double greatest_integer(const struct dtype *dtype) {
  int value_bits = CHAR_BIT * dtype->size;
  if (dtype->kind == NUMBER_SIGNED)
    value_bits--;
  return ldexpl(1, value_bits) - 1;
}

static long double least_integer(const struct dtype *dtype) {
  return dtype->kind == NUMBER_SIGNED ? -greatest_integer(dtype) - 1 : 0;
}

/* Drops the fraction. Returns false for a NaN, and for what is out of the dtype's range. */
static bool truncate_to_integer(const struct dtype *dtype, long double real, uint64_t *bits) {
  /* PyTorch reaches uint8 through int64, which makes it wrap. */
  bool is_uint8 = dtype->kind == NUMBER_UNSIGNED && dtype->size == 1;
  const struct dtype *range = is_uint8 ? dtype_named("int64") : dtype;
  long double whole = truncl(real);
  bool is_in_range = whole >= least_integer(range) && whole <= greatest_integer(range);
  if (!is_in_range)
    return false;
  *bits = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
  return true;
}

static bool encode_integer(const struct dtype *dtype, struct typed_number value, void *bytes) {
  uint64_t bits;
  if (dtype->kind == NUMBER_BOOL)
    bits = real_part(value) != 0 || imaginary_part(value) != 0;
  else if (number_is_integer(value.kind))
    bits = (uint64_t)value.number.integer;
  else if (!truncate_to_integer(dtype, real_part(value), &bits))
    return false;
  memcpy(bytes, &bits, (size_t)dtype->size);
  return true;
}

bool dtype_encode(const struct dtype *dtype, struct typed_number value, void *bytes) {
  if (takes_integers(dtype))
    return encode_integer(dtype, value, bytes);
  if (dtype->kind == NUMBER_COMPLEX) {
    size_t part_size = (size_t)dtype->size / 2;
    encode_real(dtype, real_part(value), bytes, part_size);
    encode_real(dtype, imaginary_part(value), (char *)bytes + part_size, part_size);
  } else {
    encode_real(dtype, real_part(value), bytes, (size_t)dtype->size);
  }
  return true;
}

static bool holds_as_integer(const struct dtype *dtype, struct typed_number value) {
  /* A negative integer may wrap once into an unsigned type of under 64 bits. */
  bool may_wrap = number_is_integer(value.kind) && dtype->kind != NUMBER_SIGNED &&
                  dtype->size < (int)sizeof(uint64_t);
  long double least = may_wrap ? -greatest_integer(dtype) : least_integer(dtype);
  long double real = real_part(value);
  return real >= least && truncl(real) <= greatest_integer(dtype);
}

/* The greatest finite magnitude that PyTorch accepts for each part. It checks float32, complex64
 * and complex32, and lets the narrow real formats overflow quietly. */
static double greatest_accepted(const struct dtype *dtype) {
  enum { HALF_MAX = 65504, FLOAT32_EXPONENT_BITS = 8 };
  bool is_complex = dtype->kind == NUMBER_COMPLEX;
  if (is_complex && dtype->format && dtype->format->exponent_bits < FLOAT32_EXPONENT_BITS)
    return HALF_MAX;
  int part_size = is_complex ? dtype->size / 2 : dtype->size;
  return part_size == sizeof(float) ? FLT_MAX : INFINITY;
}

static bool overflows(long double part, double limit) {
  return isfinite(part) && fabsl(part) > limit;
}

bool dtype_holds(const struct dtype *dtype, struct typed_number value) {
  if (dtype->kind == NUMBER_BOOL)
    return true;
  if (imaginary_part(value) != 0 && dtype->kind != NUMBER_COMPLEX)
    return false;
  if (takes_integers(dtype))
    return holds_as_integer(dtype, value);
  double limit = greatest_accepted(dtype);
  return !overflows(real_part(value), limit) && !overflows(imaginary_part(value), limit);
}
