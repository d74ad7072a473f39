#include "render/notation.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The widest double has 309 digits before its point; options keep precision to 100. */
enum { DIGITS_MAX = 512 };

/* PyTorch turns to scientific notation when the magnitudes pass any of these. */
static const double WIDEST_PLAIN_RATIO = 1000;
static const double LARGEST_PLAIN = 1e8;
static const double SMALLEST_PLAIN = 1e-4;

/* A float32's 24 bits, times any of these, fit in a double exactly. */
static const double POWERS_OF_TEN[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                       1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
enum { LARGEST_POWER = COUNT_OF(POWERS_OF_TEN) - 1 };

/* Below this, a number's digits fit in 64 bits at any precision that spell_quickly takes. */
static const double QUICK_FIXED_LIMIT = 1e6;

/* Writes `scaled` with a point before its last `precision` digits. Returns the end. */
static char *put_decimal(char *end, uint64_t scaled, int precision) {
  char reversed[sizeof "18446744073709551615"];
  int count = 0;
  for (uint64_t rest = scaled; rest > 0 || count <= precision; rest /= 10)
    reversed[count++] = (char)('0' + rest % 10);
  for (int i = count - 1; i >= 0; i--) {
    *end++ = reversed[i];
    if (i == precision)
      *end++ = '.';
  }
  return end;
}

/* Writes an exponent of at most two digits. Returns the end. */
static char *put_exponent(char *end, int exponent) {
  *end++ = 'e';
  *end++ = exponent < 0 ? '-' : '+';
  *end++ = (char)('0' + abs(exponent) / 10);
  *end++ = (char)('0' + abs(exponent) % 10);
  return end;
}

/* Gives what printf would, several times sooner, where one exact multiplication by a power of ten
 * is enough. Returns the length, or 0 where it is not. */
static int spell_quickly(char *digits, bool scientific, int precision, double value) {
  double magnitude = fabs(value);
  bool is_float32 = magnitude == (float)magnitude;
  if (!is_float32 || magnitude == 0 || precision == 0 || precision >= LARGEST_POWER)
    return 0;
  /* In scientific notation, the digits must make a number in this range. */
  double least_scaled = POWERS_OF_TEN[precision];
  double scaled_limit = POWERS_OF_TEN[precision + 1];
  if (magnitude >= (scientific ? scaled_limit : QUICK_FIXED_LIMIT))
    return 0;
  int shift = precision;
  if (scientific) {
    shift = 0;
    while (shift < LARGEST_POWER && magnitude * POWERS_OF_TEN[shift] < least_scaled)
      shift++;
  }
  double scaled = magnitude * POWERS_OF_TEN[shift];
  double rounded = nearbyint(scaled);
  if (scientific && (scaled < least_scaled || rounded == scaled_limit))
    return 0;

  char *end = digits;
  if (value < 0)
    *end++ = '-';
  end = put_decimal(end, (uint64_t)rounded, precision);
  if (scientific)
    end = put_exponent(end, precision - shift);
  *end = '\0';
  return (int)(end - digits);
}

/* `digits` has room for DIGITS_MAX bytes. Returns the length. */
static int spell_real(char *digits, enum real_style style, int precision, double value) {
  if (isnan(value))
    return snprintf(digits, DIGITS_MAX, "nan");
  if (isinf(value))
    return snprintf(digits, DIGITS_MAX, "%s", value < 0 ? "-inf" : "inf");
  if (style == WHOLE)
    return snprintf(digits, DIGITS_MAX, "%.0f.", value);
  int length = spell_quickly(digits, style == SCIENTIFIC, precision, value);
  if (length > 0)
    return length;
  if (style == FIXED)
    return snprintf(digits, DIGITS_MAX, "%.*f", precision, value);
  return snprintf(digits, DIGITS_MAX, "%.*e", precision, value);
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

/* Of the numbers of one sign. `most` is 0 if there are none. */
struct magnitudes {
  double least;
  double most;
};

/* The widest text belongs to one of the extremes. `sign` is 1 or -1. */
static int widest_of(struct magnitudes range, double sign, enum real_style style, int precision) {
  if (range.most == 0)
    return 0;
  char digits[DIGITS_MAX];
  int least_width = spell_real(digits, style, precision, sign * range.least);
  int most_width = spell_real(digits, style, precision, sign * range.most);
  return MAX(least_width, most_width);
}

static bool wants_scientific(double smallest, double largest, enum switch_setting sci_mode) {
  if (sci_mode != SWITCH_AUTO)
    return sci_mode == SWITCH_ON;
  return largest / smallest > WIDEST_PLAIN_RATIO || largest > LARGEST_PLAIN ||
         smallest < SMALLEST_PLAIN;
}

/* Zeros, infinities and NaNs have no say in the style or the width. */
static struct real_notation choose_real(const union number *numbers, size_t count, bool imaginary,
                                        const struct print_options *options) {
  struct magnitudes by_sign[] = {{.least = INFINITY}, {.least = INFINITY}};
  bool all_whole = true;
  for (size_t i = 0; i < count; i++) {
    double value = imaginary ? numbers[i].imag : numbers[i].real;
    if (value == 0 || !isfinite(value))
      continue;
    /* Signs are unpredictable, so the sign is an index rather than a branch. */
    struct magnitudes *range = &by_sign[value < 0];
    double magnitude = fabs(value);
    range->least = MIN(range->least, magnitude);
    range->most = MAX(range->most, magnitude);
    all_whole &= value == ceil(value);
  }
  struct magnitudes positive = by_sign[0];
  struct magnitudes negative = by_sign[1];
  double smallest = MIN(positive.least, negative.least);
  double largest = MAX(positive.most, negative.most);
  struct real_notation notation = {.style = all_whole ? WHOLE : FIXED, .width = 1};
  if (largest == 0)
    return notation;
  if (wants_scientific(smallest, largest, options->sci_mode))
    notation.style = SCIENTIFIC;
  int positive_width = widest_of(positive, 1, notation.style, options->precision);
  int negative_width = widest_of(negative, -1, notation.style, options->precision);
  notation.width = MAX(positive_width, negative_width);
  return notation;
}

static int widest_integer(const struct notation *notation, const union number *numbers,
                          size_t count) {
  int widest = 1;
  for (size_t i = 0; i < count; i++) {
    char digits[DIGITS_MAX];
    int width = spell_integer(digits, notation, numbers[i].integer);
    widest = MAX(widest, width);
  }
  return widest;
}

struct notation notation_choose(enum number_kind kind, int element_size,
                                const union number *numbers, size_t count,
                                const struct print_options *options) {
  enum { HEX_DIGITS_PER_BYTE = 2 };
  struct notation notation = {
      .kind = kind,
      .precision = options->precision,
      .hex_digits = HEX_DIGITS_PER_BYTE * element_size,
  };
  if (number_is_integer(kind))
    notation.real.width = widest_integer(&notation, numbers, count);
  else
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
