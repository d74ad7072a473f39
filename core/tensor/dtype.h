/* Element types, and turning their bytes into numbers. Every dtype that these functions return is a
 * constant, so two can be compared by address and none is ever freed. */
#pragma once

#include "tensor/packing.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The integer kinds come first: number_is_integer relies on it. */
enum number_kind {
  NUMBER_BOOL,
  NUMBER_SIGNED,
  NUMBER_UNSIGNED,
  NUMBER_BITS, /* no meaning is defined: shown in hexadecimal */
  NUMBER_REAL,
  NUMBER_COMPLEX,
};

/* One decoded element. The kind of its dtype says which member holds it. */
union number {
  int64_t integer; /* also the bits of an unsigned one */
  struct {
    double real, imag;
  };
};

/* From this magnitude on, a double cannot tell neighbouring integers apart. */
#define EXACT_INTEGER_LIMIT 0x1p53

/* A binary floating-point format narrower than float32. */
struct float_format {
  int exponent_bits;
  int fraction_bits;
  int bias;
  bool is_signed;
  enum {
    SPECIALS_IEEE,         /* the top exponent holds infinities and NaNs */
    SPECIALS_TOP_IS_NAN,   /* a magnitude of all ones is NaN; there is no infinity */
    SPECIALS_NO_MINUS_ZERO /* the bits of minus zero are the one NaN; there is no infinity */
  } specials;
  bool saturates; /* what is too large becomes the largest value, not an infinity or NaN */
};

struct dtype {
  const char *name;
  enum number_kind kind;
  int size;                          /* in bytes */
  const struct float_format *format; /* of a narrow real, or each part of a narrow complex number */
  const struct packing *packing;     /* null unless elements share bytes; `size` is then 1 */
  bool is_quantized;
  bool is_raw; /* what is shown is the stored bits, not the values that they stand for */
};

/* Finds a dtype by its exact name, which is PyTorch's without `torch.`. Returns null if there is
 * none. */
const struct dtype *dtype_named(const char *name);

/* For going through them all. Returns null past the last. */
const struct dtype *dtype_at(size_t index);

/* Finds a dtype by any name that people type, such as `torch.float16`, `half`, `FP16` or
 * `at::kHalf`. Returns null if there is none. */
const struct dtype *dtype_spelled(const char *spelling);

/* Returns the dtype of a complex number's two parts, or else `dtype` itself. */
const struct dtype *dtype_of_parts(const struct dtype *dtype);

/* Returns NumPy's letter for the dtype, such as the `f` of `<f4`, or 0 if NumPy lacks the dtype. */
char dtype_numpy_kind(const struct dtype *dtype);

/* Decodes the one element at `bytes`, which need not be aligned. */
union number dtype_decode(const struct dtype *dtype, const void *bytes);

/* Returns a number of the given kind as a real one, which is exact for every integer. A complex
 * number gives its magnitude. */
long double number_real(enum number_kind kind, union number number);

/* Decodes `count` consecutive elements into `reals`, each as number_real would give it but rounded
 * to a double. A magnitude that is too large for one stays finite, as DBL_MAX. `bytes` must be
 * aligned for the dtype. */
void dtype_decode_reals(const struct dtype *dtype, const void *bytes, size_t count, double *reals);

/* Returns minus `number`, as arithmetic in that dtype would give it: integers wrap. */
union number dtype_negate(const struct dtype *dtype, union number number);

/* Returns whether numbers of this kind are held in `integer`, as booleans and raw bits are. */
static inline bool number_is_integer(enum number_kind kind) {
  return kind < NUMBER_REAL;
}
