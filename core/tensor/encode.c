#include "tensor/encode.h"

#include "base/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

static uint64_t encode_narrow(const struct float_format *format, float value) {
  int fraction_bits = format->fraction_bits;
  unsigned width = (unsigned)(fraction_bits + format->exponent_bits);
  uint64_t all_ones = low_bits(UINT64_MAX, width), sign_bit = UINT64_C(1) << width;
  uint64_t infinity = all_ones >> fraction_bits << fraction_bits;
  uint64_t sign = format->is_signed && signbit(value) ? sign_bit : 0;
  uint64_t nan = format->specials == SPECIALS_NO_MINUS_ZERO ? sign_bit
                 : format->specials == SPECIALS_TOP_IS_NAN
                     ? all_ones
                     : infinity | UINT64_C(1) << (fraction_bits - 1);
  uint64_t largest = format->specials == SPECIALS_IEEE
                         ? infinity - 1
                         : all_ones - (format->specials == SPECIALS_TOP_IS_NAN);
  if (isnan(value))
    return nan;
  int64_t bits = INT64_MAX;
  if (isfinite(value)) {
    int least = (fraction_bits > 0) - format->bias,
        exponent = value == 0 ? least : MAX(ilogbf(value), least);
    /* The significand keeps its leading bit, so that rounding up carries into the exponent. */
    bits = (int64_t)(exponent + format->bias - 1) * (INT64_C(1) << fraction_bits) +
           (int64_t)nearbyint(ldexp(fabsf(value), fraction_bits - exponent));
  }
  if (bits > (int64_t)largest)
    return format->saturates                   ? sign | largest
           : format->specials == SPECIALS_IEEE ? sign | infinity
                                               : nan;
  return bits <= 0 && format->specials == SPECIALS_NO_MINUS_ZERO ? 0
                                                                 : sign | (uint64_t)MAX(bits, 0);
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

static bool takes_integers(const struct dtype *dtype) {
  return number_is_integer(dtype->kind) || dtype->is_raw;
}

static long double greatest_integer(const struct dtype *dtype) {
  return ldexpl(1, 8 * dtype->size - (dtype->kind == NUMBER_SIGNED)) - 1;
}

static long double least_integer(const struct dtype *dtype) {
  return dtype->kind == NUMBER_SIGNED ? -greatest_integer(dtype) - 1 : 0;
}

bool dtype_encode(const struct dtype *dtype, struct typed_number value, void *bytes) {
  size_t size = (size_t)dtype->size;
  long double real = real_part(value);
  double imag = value.kind == NUMBER_COMPLEX ? value.number.imag : 0;
  if (!takes_integers(dtype)) {
    size /= dtype->kind == NUMBER_COMPLEX ? 2 : 1;
    encode_real(dtype, real, bytes, size);
    if (dtype->kind == NUMBER_COMPLEX)
      encode_real(dtype, imag, (char *)bytes + size, size);
    return true;
  }
  uint64_t bits = (uint64_t)value.number.integer;
  if (dtype->kind == NUMBER_BOOL)
    bits = real != 0 || imag != 0;
  else if (!number_is_integer(value.kind)) {
    /* PyTorch reaches uint8 through int64, which makes it wrap. */
    const struct dtype *range =
        dtype->kind == NUMBER_UNSIGNED && size == 1 ? dtype_named("int64") : dtype;
    real = truncl(real);
    if (!(real >= least_integer(range) && real <= greatest_integer(range)))
      return false;
    bits = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
  }
  memcpy(bytes, &bits, size);
  return true;
}

bool dtype_holds(const struct dtype *dtype, struct typed_number value) {
  enum { HALF_MAX = 65504 };
  long double real = real_part(value);
  double imag = value.kind == NUMBER_COMPLEX ? value.number.imag : 0;
  if (dtype->kind == NUMBER_BOOL)
    return true;
  if (imag != 0 && dtype->kind != NUMBER_COMPLEX)
    return false;
  if (takes_integers(dtype)) {
    /* A negative integer may wrap once into an unsigned type of under 64 bits. */
    bool wraps = number_is_integer(value.kind) && dtype->kind != NUMBER_SIGNED && dtype->size < 8;
    return real >= (wraps ? -greatest_integer(dtype) : least_integer(dtype)) &&
           truncl(real) <= greatest_integer(dtype);
  }
  /* The narrow real formats overflow quietly; float32 and the complex ones do not. */
  int part_size = dtype->kind == NUMBER_COMPLEX ? dtype->size / 2 : dtype->size;
  bool is_complex_half =
      dtype->kind == NUMBER_COMPLEX && dtype->format && dtype->format->exponent_bits < 8;
  double limit = is_complex_half ? HALF_MAX : part_size == sizeof(float) ? FLT_MAX : INFINITY;
  return !(isfinite(real) && fabsl(real) > limit) && !(isfinite(imag) && fabs(imag) > limit);
}
