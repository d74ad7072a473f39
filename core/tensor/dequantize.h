/* Reading many values of a quantized tensor at once. */
#pragma once

#include "tensor/box.h"

/* Fills `values` with what tensor/elements.h would give for a box of `count` elements, which are
 * consecutive in row-major order from position `first`. Returns false, with the request's error
 * set, if they cannot be read. */
bool dequantize_box(struct request *request, const struct tensor *tensor, const struct box *box,
                    int64_t first, int64_t count, float *values);
