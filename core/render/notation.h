/* Choosing one way to write a set of numbers, so that they line up as PyTorch's do. */
#pragma once

#include "base/text.h"
#include "render/options.h"
#include "tensor/dtype.h"

enum real_style {
  WHOLE,      /* `12.` */
  FIXED,      /* `12.5000` */
  SCIENTIFIC, /* `1.2500e+01` */
};

struct real_notation {
  enum real_style style;
  int width; /* numbers are padded on the left to this many columns */
};

struct notation {
  enum number_kind kind;
  int precision;             /* digits after the point */
  int hex_digits;            /* for NUMBER_BITS */
  struct real_notation real; /* integers use its width too */
  struct real_notation imag;
};

/* Returns the notation that PyTorch would choose for these `count` numbers, all of one kind.
 * `element_size` is their dtype's size in bytes. */
struct notation notation_choose(enum number_kind kind, int element_size,
                                const union number *numbers, size_t count,
                                const struct print_options *options);

/* Returns the columns that an element counts for when lines are wrapped, without its separator. */
int notation_width(const struct notation *notation);

/* Adds one number to `text`. If `padded`, spaces go before it to make up the notation's width. */
void notation_write(const struct notation *notation, union number number, bool padded,
                    struct text *text);
