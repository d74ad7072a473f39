#include "render/notation.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The widest double has 309 digits before its point; options keep precision to 100. */
enum { DIGITS_MAX = 512 };

/* What printf gives, several times sooner, where one exact multiplication is enough: a float32's
 * 24 bits times 10^12 fit in a double. Returns 0 elsewhere. */
static int spell_quickly(char *digits, bool scientific, int precision, double value) {
  static const double TENS[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
  const int most = COUNT_OF(TENS) - 1;
  double size = fabs(value);
  if (size != (float)size || size == 0 || precision == 0 || precision >= most ||
      size >= TENS[scientific ? precision + 1 : 6])
    return 0;
  int shift = scientific ? 0 : precision;
  while (scientific && shift < most && size * TENS[shift] < TENS[precision])
    shift++;
  double whole = nearbyint(size * TENS[shift]);
  if (scientific && (size * TENS[shift] < TENS[precision] || whole == TENS[precision + 1]))
    return 0;
  char reversed[32], *end = digits;
  int count = 0, exponent = precision - shift;
  for (uint64_t rest = (uint64_t)whole; rest > 0 || count <= precision; rest /= 10)
    reversed[count++] = (char)('0' + rest % 10);
  if (value < 0)
    *end++ = '-';
  while (count-- > 0) {
    *end++ = reversed[count];
    if (count == precision)
      *end++ = '.';
  }
  if (scientific)
    end = mempcpy(end,
                  (char[]){'e', exponent < 0 ? '-' : '+', (char)('0' + abs(exponent) / 10),
                           (char)('0' + abs(exponent) % 10)},
                  4);
  *end = '\0';
  return (int)(end - digits);
}

static int spell_real(char *digits, int style, int precision, double value) {
  if (!isfinite(value))
    return snprintf(digits, DIGITS_MAX, "%s", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
  if (style == WHOLE)
    return snprintf(digits, DIGITS_MAX, "%.0f.", value);
  int length = spell_quickly(digits, style == SCIENTIFIC, precision, value);
  return length ? length
                : snprintf(digits, DIGITS_MAX, style == FIXED ? "%.*f" : "%.*e", precision, value);
}

static int spell_integer(char *digits, const struct notation *notation, int64_t value) {
  switch (notation->kind) {
  case NUMBER_BOOL:
    return snprintf(digits, DIGITS_MAX, "%s", value ? "True" : "False");
  case NUMBER_SIGNED:
    return snprintf(digits, DIGITS_MAX, "%" PRId64, value);
  case NUMBER_BITS:
    return snprintf(digits, DIGITS_MAX, "0x%0*" PRIx64, notation->hex_digits, (uint64_t)value);
  default:
    return snprintf(digits, DIGITS_MAX, "%" PRIu64, (uint64_t)value);
  }
}

/* Zeros, infinities and NaNs have no say in the style or the width. */
static struct real_notation choose_real(const union number *numbers, size_t count, bool imaginary,
                                        const struct print_options *options) {
  double least[2] = {INFINITY, INFINITY}, most[2] = {0, 0}; /* magnitudes: positive, negative */
  bool whole = true;
  for (size_t i = 0; i < count; i++) {
    double value = imaginary ? numbers[i].imag : numbers[i].real, magnitude = fabs(value);
    if (value == 0 || !isfinite(value))
      continue;
    least[value < 0] = MIN(least[value < 0], magnitude);
    most[value < 0] = MAX(most[value < 0], magnitude);
    whole &= value == ceil(value);
  }
  struct real_notation notation = {whole ? WHOLE : FIXED, 1};
  double smallest = MIN(least[0], least[1]), largest = MAX(most[0], most[1]);
  if (largest == 0)
    return notation;
  bool spread = largest / smallest > 1000 || largest > 1e8 || smallest < 1e-4;
  if (options->sci_mode == SWITCH_ON || (options->sci_mode == SWITCH_AUTO && spread))
    notation.style = SCIENTIFIC;
  /* The widest text belongs to one of the extremes of either sign. */
  const double extremes[] = {least[0], most[0], -least[1], -most[1]};
  for (size_t i = 0; i < COUNT_OF(extremes); i++) {
    char digits[DIGITS_MAX];
    int width =
        most[i / 2] > 0 ? spell_real(digits, notation.style, options->precision, extremes[i]) : 0;
    notation.width = MAX(notation.width, width);
  }
  return notation;
}

struct notation notation_choose(enum number_kind kind, int element_size,
                                const union number *numbers, size_t count,
                                const struct print_options *options) {
  struct notation notation = {kind, options->precision, 2 * element_size, .real.width = 1};
  for (size_t i = 0; i < count && number_is_integer(kind); i++) {
    char digits[DIGITS_MAX];
    int width = spell_integer(digits, &notation, numbers[i].integer);
    notation.real.width = MAX(notation.real.width, width);
  }
  if (!number_is_integer(kind))
    notation.real = choose_real(numbers, count, false, options);
  if (kind == NUMBER_COMPLEX)
    notation.imag = choose_real(numbers, count, true, options);
  return notation;
}

int notation_width(const struct notation *notation) {
  return notation->real.width + (notation->kind == NUMBER_COMPLEX ? notation->imag.width + 1 : 0);
}

void notation_write(const struct notation *notation, union number number, bool padded,
                    struct text *text) {
  char digits[DIGITS_MAX];
  int length = number_is_integer(notation->kind)
                   ? spell_integer(digits, notation, number.integer)
                   : spell_real(digits, notation->real.style, notation->precision, number.real);
  if (padded && length < notation->real.width)
    text_repeat(text, ' ', (size_t)(notation->real.width - length));
  text_add(text, digits);
  if (notation->kind != NUMBER_COMPLEX)
    return;
  spell_real(digits, notation->imag.style, notation->precision, number.imag);
  text_format(text, "%s%sj", *digits == '-' ? "" : "+", digits);
}
