/* The line that says what a tensor is. */
#pragma once

#include "base/text.h"
#include "tensor/tensor.h"

/* `[2, 3]`, with `?` for what is not known. Past `room` characters, the rest gives way to `...`. */
void header_add_sizes(struct text *text, const struct tensor *tensor, const char *separator,
                      size_t room);

/* `float32[2, 3] cpu`, and its kind if it is not a plain tensor. */
void header_add_start(struct text *text, const struct tensor *tensor, size_t room_for_sizes);

/* The start, then its strides, address and name. */
void header_add(struct text *text, const struct tensor *tensor);
