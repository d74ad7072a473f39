/* Element types, and turning their bytes into numbers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum number_kind {
  NUMBER_BOOL,
  NUMBER_SIGNED,
  NUMBER_UNSIGNED,
  NUMBER_BITS, /* no meaning is defined: shown in hexadecimal */
  NUMBER_REAL,
  NUMBER_COMPLEX,
};

/* Its kind is its dtype's. */
union number {
  int64_t integer; /* also the bits of an unsigned one */
  struct {
    double real, imag;
  };
};

/* A binary floating-point format narrower than float32. */
struct float_format {
  int exponent_bits, fraction_bits, bias;
  bool is_signed;
  enum {
    SPECIALS_IEEE,         /* the top exponent holds infinities and NaNs */
    SPECIALS_TOP_IS_NAN,   /* only all ones; no infinity */
    SPECIALS_NO_MINUS_ZERO /* its pattern is the one NaN; no infinity */
  } specials;
  bool saturates; /* what is too large becomes the largest value, not an infinity or NaN */
};

/* Elements that share bytes. A tensor of them counts its strides in elements. */
struct packing {
  int elements, bytes; /* of one block */
  double (*unpack)(const unsigned char *block, int slot);
};

enum { PACKED_BYTES_LIMIT = 64 };

struct dtype {
  const char *name;
  enum number_kind kind;
  int size;                          /* in bytes */
  const struct float_format *format; /* of a real, or of each part of a complex number */
  const struct packing *packing;     /* null unless elements share bytes; `size` is then 1 */
  bool is_quantized;
  bool is_raw; /* what is shown is the stored bits, not the values that they stand for */
};

/* By PyTorch's name without `torch.`. Null if there is none. */
const struct dtype *dtype_named(const char *name);

/* As people type it: `torch.float16`, `half`, `FP16`, `at::kHalf`. */
const struct dtype *dtype_spelled(const char *spelling);

/* NumPy's letter for it, as in `<f4`; 0 if NumPy has no such dtype. */
char dtype_numpy_kind(const struct dtype *dtype);

union number dtype_decode(const struct dtype *dtype, const void *bytes);

/* Exact for every integer. A complex number gives its magnitude. */
long double number_real(enum number_kind kind, union number number);

/* The same for many elements, rounded to doubles. `bytes` must be aligned. */
void dtype_decode_reals(const struct dtype *dtype, const void *bytes, size_t count, double *reals);

/* Negates as the machine would: integers wrap. */
union number dtype_negate(const struct dtype *dtype, union number number);

static inline bool number_is_integer(enum number_kind kind) {
  return kind < NUMBER_REAL;
}
