/* The line that says what a tensor is. These functions add to `text`, and read no memory. */
#pragma once

#include "base/text.h"
#include "tensor/tensor.h"

/* Adds the sizes, such as `[2, 3]`, with `separator` between them and `?` for what is not known.
 * Those that would end beyond `room` characters give way to `...`. */
void header_add_sizes(struct text *text, const struct tensor *tensor, const char *separator,
                      size_t room);

/* Adds the dtype, sizes and device, such as `float32[2, 3] cpu`, and then the tensor's kind if it
 * is not a plain one. The tensor must have a dtype. */
void header_add_start(struct text *text, const struct tensor *tensor, size_t room_for_sizes);

/* Adds the whole header, with no newline: the start, and then whichever of strides, address, name
 * and lod the tensor has. The tensor must have a dtype. */
void header_add(struct text *text, const struct tensor *tensor);
