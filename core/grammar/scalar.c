#include "grammar/scalar.h"

#include "base/numbers.h"

#include <math.h>

static bool is_unsigned(enum scalar_type type) {
  return type == SCALAR_UNSIGNED || type == SCALAR_UNSIGNED_LONG;
}

struct scalar scalar_integer(enum scalar_type type, int64_t integer) {
  if (type == SCALAR_BOOL)
    integer = integer != 0;
  else if (type == SCALAR_INT)
    integer = sign_extend((uint64_t)integer, 32);
  else if (type == SCALAR_UNSIGNED)
    integer = (uint32_t)integer;
  return (struct scalar){.type = type, .value.integer = integer};
}

/* The exact result of signed arithmetic, which is a `long` if it does not fit in `type`. */
static struct scalar signed_result(enum scalar_type type, int64_t integer) {
  bool fits_int = integer >= INT32_MIN && integer <= INT32_MAX;
  return scalar_integer(fits_int ? type : SCALAR_LONG, integer);
}

static struct scalar real_result(enum scalar_type type, double real, double imag) {
  if (type == SCALAR_FLOAT)
    real = (float)real;
  return (struct scalar){.type = type, .value = {.real = real, .imag = imag}};
}

struct scalar scalar_from_stored(struct typed_number number, size_t size) {
  bool is_wide = size > sizeof(int32_t);
  switch (number.kind) {
  case NUMBER_BOOL:
    return scalar_integer(SCALAR_BOOL, number.number.integer);
  case NUMBER_SIGNED:
    return scalar_integer(is_wide ? SCALAR_LONG : SCALAR_INT, number.number.integer);
  case NUMBER_REAL:
    return real_result(is_wide ? SCALAR_DOUBLE : SCALAR_FLOAT, number.number.real, 0);
  case NUMBER_COMPLEX:
    return real_result(SCALAR_COMPLEX, number.number.real, number.number.imag);
  default:
    if (size < sizeof(int32_t))
      return scalar_integer(SCALAR_INT, number.number.integer);
    return scalar_integer(is_wide ? SCALAR_UNSIGNED_LONG : SCALAR_UNSIGNED, number.number.integer);
  }
}

struct typed_number scalar_to_typed(struct scalar scalar) {
  static const enum number_kind KINDS[] = {
      [SCALAR_BOOL] = NUMBER_BOOL,
      [SCALAR_INT] = NUMBER_SIGNED,
      [SCALAR_UNSIGNED] = NUMBER_UNSIGNED,
      [SCALAR_LONG] = NUMBER_SIGNED,
      [SCALAR_UNSIGNED_LONG] = NUMBER_UNSIGNED,
      [SCALAR_FLOAT] = NUMBER_REAL,
      [SCALAR_DOUBLE] = NUMBER_REAL,
      [SCALAR_COMPLEX] = NUMBER_COMPLEX,
  };
  return (struct typed_number){KINDS[scalar.type], scalar.value};
}

bool scalar_is_true(struct scalar scalar) {
  if (scalar_is_integer(scalar))
    return scalar.value.integer != 0;
  return scalar.value.real != 0 || scalar.value.imag != 0;
}

struct scalar scalar_widen(struct scalar scalar, enum scalar_type type) {
  if (!scalar_is_integer(scalar))
    return real_result(type, scalar.value.real, scalar.value.imag);
  if (type < SCALAR_FLOAT) {
    struct scalar widened = scalar_integer(type, scalar.value.integer);
    widened.may_be_address = scalar.may_be_address;
    return widened;
  }
  long double exact = number_real(scalar_to_typed(scalar).kind, scalar.value);
  return real_result(type, type == SCALAR_FLOAT ? (float)exact : (double)exact, 0);
}

static struct scalar promote(struct scalar scalar) {
  return scalar_widen(scalar, MAX(scalar.type, SCALAR_INT));
}

/* An operation on its way. Its operands have one type, except those of a shift. */
struct calculation {
  struct request *request;
  const char *text;
  enum operation operation;
  struct scalar left, right;
};

static struct scalar refuse(const struct calculation *calculation, const char *why) {
  error_set(&calculation->request->error, ERROR_REFUSED, "%s %s", calculation->text, why);
  return calculation->left;
}

static struct scalar shift(const struct calculation *calculation) {
  enum scalar_type type = calculation->left.type;
  int64_t value = calculation->left.value.integer;
  uint64_t count = (uint64_t)calculation->right.value.integer;
  if (count >= (type == SCALAR_UNSIGNED ? 32 : 64))
    return refuse(calculation, "shifts by a count that is negative, or too large for its type");
  uint64_t bits = (uint64_t)value;
  if (calculation->operation == OPERATION_SHIFT_RIGHT)
    return scalar_integer(type, is_unsigned(type) ? (int64_t)(bits >> count) : value >> count);
  int64_t shifted = (int64_t)(bits << count);
  if (is_unsigned(type))
    return scalar_integer(type, shifted);
  if (shifted >> count != value)
    return refuse(calculation, "overflows");
  return signed_result(type, shifted);
}

static struct scalar divide_integers(const struct calculation *calculation) {
  enum scalar_type type = calculation->left.type;
  int64_t left = calculation->left.value.integer;
  int64_t right = calculation->right.value.integer;
  bool wants_remainder = calculation->operation == OPERATION_REMAINDER;
  if (right == 0)
    return refuse(calculation, "divides by zero");
  if (is_unsigned(type) && wants_remainder)
    return scalar_integer(type, (int64_t)((uint64_t)left % (uint64_t)right));
  if (is_unsigned(type))
    return scalar_integer(type, (int64_t)((uint64_t)left / (uint64_t)right));
  if (left == INT64_MIN && right == -1)
    return refuse(calculation, "overflows");
  if (wants_remainder)
    return signed_result(type, left % right);
  int64_t quotient = left / right;
  bool was_rounded_up = left % right != 0 && (left < 0) != (right < 0);
  if (calculation->operation == OPERATION_FLOOR_DIVIDE && was_rounded_up)
    quotient--;
  return signed_result(type, quotient);
}

static struct scalar calculate_integers(const struct calculation *calculation) {
  enum scalar_type type = calculation->left.type;
  int64_t left = calculation->left.value.integer;
  int64_t right = calculation->right.value.integer;
  int64_t wrapped;
  bool overflows;
  switch (calculation->operation) {
  case OPERATION_BIT_AND:
    return scalar_integer(type, left & right);
  case OPERATION_BIT_XOR:
    return scalar_integer(type, left ^ right);
  case OPERATION_BIT_OR:
    return scalar_integer(type, left | right);
  case OPERATION_ADD:
    overflows = __builtin_add_overflow(left, right, &wrapped);
    break;
  case OPERATION_SUBTRACT:
    overflows = __builtin_sub_overflow(left, right, &wrapped);
    break;
  case OPERATION_MULTIPLY:
    overflows = __builtin_mul_overflow(left, right, &wrapped);
    break;
  default:
    return divide_integers(calculation);
  }
  if (is_unsigned(type))
    return scalar_integer(type, wrapped);
  return overflows ? refuse(calculation, "overflows") : signed_result(type, wrapped);
}

static struct scalar calculate_reals(const struct calculation *calculation) {
  enum scalar_type type = calculation->left.type;
  double left = calculation->left.value.real;
  double right = calculation->right.value.real;
  switch (calculation->operation) {
  case OPERATION_ADD:
    return real_result(type, left + right, 0);
  case OPERATION_SUBTRACT:
    return real_result(type, left - right, 0);
  case OPERATION_MULTIPLY:
    return real_result(type, left * right, 0);
  case OPERATION_DIVIDE:
    return real_result(type, left / right, 0);
  default:
    return refuse(calculation, "needs integers");
  }
}

static struct scalar calculate_complex(const struct calculation *calculation) {
  union number a = calculation->left.value;
  union number b = calculation->right.value;
  switch (calculation->operation) {
  case OPERATION_ADD:
    return real_result(SCALAR_COMPLEX, a.real + b.real, a.imag + b.imag);
  case OPERATION_SUBTRACT:
    return real_result(SCALAR_COMPLEX, a.real - b.real, a.imag - b.imag);
  case OPERATION_MULTIPLY:
    return real_result(SCALAR_COMPLEX, a.real * b.real - a.imag * b.imag,
                       a.real * b.imag + a.imag * b.real);
  default:
    return refuse(calculation, "is not done for complex numbers, which have only + - and *");
  }
}

/* The result is an `int`, as in C, so that it can index. */
static struct scalar compare(const struct calculation *calculation) {
  enum number_kind kind = scalar_to_typed(calculation->left).kind;
  long double left = number_real(kind, calculation->left.value);
  long double right = number_real(kind, calculation->right.value);
  switch (calculation->operation) {
  case OPERATION_EQUAL:
    return scalar_integer(SCALAR_INT, left == right);
  case OPERATION_UNEQUAL:
    return scalar_integer(SCALAR_INT, left != right);
  case OPERATION_BELOW:
    return scalar_integer(SCALAR_INT, left < right);
  case OPERATION_AT_MOST:
    return scalar_integer(SCALAR_INT, left <= right);
  case OPERATION_ABOVE:
    return scalar_integer(SCALAR_INT, left > right);
  default:
    return scalar_integer(SCALAR_INT, left >= right);
  }
}

static struct scalar calculate(struct calculation *calculation) {
  enum operation operation = calculation->operation;
  enum scalar_type type = MAX(calculation->left.type, calculation->right.type);
  if (type < SCALAR_FLOAT &&
      (operation == OPERATION_SHIFT_LEFT || operation == OPERATION_SHIFT_RIGHT))
    return shift(calculation);
  calculation->left = scalar_widen(calculation->left, type);
  calculation->right = scalar_widen(calculation->right, type);
  if (type == SCALAR_COMPLEX)
    return calculate_complex(calculation);
  if (operation_is_comparison(operation))
    return compare(calculation);
  return type < SCALAR_FLOAT ? calculate_integers(calculation) : calculate_reals(calculation);
}

bool scalar_apply_binary(struct request *request, enum operation operation, struct scalar *left,
                         struct scalar right, const char *text) {
  struct calculation calculation = {.request = request,
                                    .text = text,
                                    .operation = operation,
                                    .left = promote(*left),
                                    .right = promote(right)};
  bool from_address = left->may_be_address || (operation == OPERATION_ADD && right.may_be_address);
  *left = calculate(&calculation);
  left->is_calculated = true;
  left->may_be_address =
      from_address && scalar_is_integer(*left) && !operation_is_comparison(operation);
  return request_ok(request);
}

bool scalar_apply_unary(struct request *request, enum operation operation, struct scalar *operand,
                        const char *text) {
  struct scalar value = promote(*operand);
  if (operation == OPERATION_NOT) {
    *operand = scalar_integer(SCALAR_INT, !scalar_is_true(value));
  } else if (operation == OPERATION_PLUS) {
    *operand = value;
  } else if (operation == OPERATION_COMPLEMENT) {
    if (!scalar_is_integer(value))
      return request_refuse(request, "%s needs an integer", text);
    *operand = scalar_integer(value.type, ~value.value.integer);
  } else if (scalar_is_integer(value)) {
    *operand = scalar_integer(value.type, 0);
    return scalar_apply_binary(request, OPERATION_SUBTRACT, operand, value, text);
  } else if (value.type == SCALAR_COMPLEX) {
    /* `-2j` is meant as 0-2j, so a real part of zero keeps its sign. */
    *operand = real_result(value.type, 0 - value.value.real, -value.value.imag);
  } else {
    *operand = real_result(value.type, -value.value.real, 0);
  }
  return true;
}
