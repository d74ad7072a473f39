#include "python/numbers.h"

#include "python/fields.h"
#include "python/types.h"

#include <inttypes.h>

enum { DIGIT_BITS = 30, DIGIT_LIMIT = 56 };

struct integer {
  bool is_negative;
  uint64_t count;               /* of digits, which may be over the limit */
  uint32_t digits[DIGIT_LIMIT]; /* the least first */
};

static bool read_integer(struct python *python, uint64_t object, struct integer *integer) {
  enum { TAG_BITS = 3, SIGN_MASK = 3, NEGATIVE = 2 };
  enum python_kind kind = python_kind_of(python, object);
  if (kind != PYTHON_INT && kind != PYTHON_BOOL)
    return false;
  if (python_has(python, F_INT_TAG)) {
    uint64_t tag = python_read_field(python, object, F_INT_TAG);
    integer->is_negative = (tag & SIGN_MASK) == NEGATIVE;
    integer->count = tag >> TAG_BITS;
  } else {
    uint64_t size = python_read_field(python, object, F_OBJECT_SIZE);
    integer->is_negative = (int64_t)size < 0;
    integer->count = integer->is_negative ? 0 - size : size;
  }
  if (integer->count > DIGIT_LIMIT)
    return integer->count <= UINT32_MAX;
  if (!python_read(python, python_address(python, object, F_INT_DIGITS), integer->digits,
                   integer->count * sizeof *integer->digits))
    return false;
  for (uint64_t i = 0; i < integer->count; i++)
    if (integer->digits[i] >> DIGIT_BITS)
      return false;
  return true;
}

bool python_integer(struct python *python, uint64_t object, int64_t *value) {
  struct integer integer;
  if (!read_integer(python, object, &integer) || integer.count > DIGIT_LIMIT)
    return false;
  int64_t sum = 0;
  for (uint64_t i = integer.count; i > 0; i--) {
    int64_t digit = integer.digits[i - 1];
    if (__builtin_mul_overflow(sum, INT64_C(1) << DIGIT_BITS, &sum) ||
        __builtin_add_overflow(sum, integer.is_negative ? -digit : digit, &sum))
      return false;
  }
  *value = sum;
  return true;
}

/* Divides it in place, and returns the remainder. */
static uint32_t divide(struct integer *integer, uint32_t divisor) {
  uint64_t remainder = 0;
  for (uint64_t i = integer->count; i > 0; i--) {
    uint64_t part = remainder << DIGIT_BITS | integer->digits[i - 1];
    integer->digits[i - 1] = (uint32_t)(part / divisor);
    remainder = part % divisor;
  }
  while (integer->count > 0 && integer->digits[integer->count - 1] == 0)
    integer->count--;
  return (uint32_t)remainder;
}

bool python_add_integer(struct python *python, uint64_t object, struct text *text) {
  enum { BILLION = 1000000000 };
  struct integer integer;
  if (!read_integer(python, object, &integer))
    return false;
  if (integer.count > DIGIT_LIMIT) {
    text_format(text, "<int of about %" PRIu64 " bits>", integer.count * DIGIT_BITS);
    return true;
  }
  uint32_t groups[DIGIT_LIMIT + 1];
  size_t count = 0;
  do
    groups[count++] = divide(&integer, BILLION);
  while (integer.count > 0);
  text_format(text, "%s%" PRIu32, integer.is_negative ? "-" : "", groups[--count]);
  while (count > 0)
    text_format(text, "%09" PRIu32, groups[--count]);
  return true;
}

bool python_real(struct python *python, uint64_t object, double *real) {
  return python_kind_of(python, object) == PYTHON_FLOAT &&
         python_read(python, python_address(python, object, F_FLOAT_VALUE), real, sizeof *real);
}

bool python_complex(struct python *python, uint64_t object, double *real, double *imaginary) {
  uint64_t parts = python_address(python, object, F_COMPLEX_VALUE);
  return python_kind_of(python, object) == PYTHON_COMPLEX &&
         python_read(python, parts, real, sizeof *real) &&
         python_read(python, parts + sizeof *real, imaginary, sizeof *imaginary);
}

bool python_is_true(struct python *python, uint64_t object) {
  int64_t value;
  return python_kind_of(python, object) == PYTHON_BOOL && python_integer(python, object, &value) &&
         value != 0;
}
