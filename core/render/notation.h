/* Choosing one way to write a set of numbers, so that they line up as PyTorch's do. */
#pragma once

#include "base/text.h"
#include "render/options.h"
#include "tensor/dtype.h"

struct real_notation {
  enum { WHOLE, FIXED, SCIENTIFIC } style;
  int width;
};

struct notation {
  enum number_kind kind;
  int precision;
  int hex_digits;
  struct real_notation real, imag; /* integers use the first one's width */
};

struct notation notation_choose(enum number_kind kind, int element_size,
                                const union number *numbers, size_t count,
                                const struct print_options *options);

/* The columns that each element is counted as taking, without its separator. */
int notation_width(const struct notation *notation);

void notation_write(const struct notation *notation, union number number, bool padded,
                    struct text *text);
