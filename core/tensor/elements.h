/* Reading a few values of a dense tensor as numbers. They are the values that a repr would show:
 * dequantized, and with any conjugate or negative bit applied. Their kind is tensor_number_kind. To
 * go through a whole tensor, use tensor/blocks.h. */
#pragma once

#include "tensor/tensor.h"

/* Reads `count` elements along the last dimension, from `index` on, into `numbers`. They must all
 * lie in one row. Returns false, with the request's error set, if they cannot be read. */
bool elements_read(struct request *request, const struct tensor *tensor, const int64_t *index,
                   int64_t count, union number *numbers);

/* Reads `count` elements in row-major order, from position `first` on, into `numbers`. They may
 * cross rows, but must all exist. Fails as elements_read does. */
bool elements_read_flat(struct request *request, const struct tensor *tensor, int64_t first,
                        int64_t count, union number *numbers);

/* Returns the element at that position of a tensor of integers. Fails as elements_read does, and
 * then returns 0. */
int64_t elements_read_integer(struct request *request, const struct tensor *tensor,
                              int64_t position);

/* Fills `index`, one entry for each dimension, with the index of the element at `position` in
 * row-major order. The tensor must not be empty. */
void elements_index_of(const struct tensor *tensor, int64_t position, int64_t *index);

/* How a quantized tensor's stored number becomes its value. */
struct scaling {
  double scale, zero_point;
};

/* Returns that of the element at `index`. Reading a channel's may set the request's error. */
struct scaling elements_scaling_at(struct request *request, const struct tensor *tensor,
                                   const int64_t *index);

static inline float scaling_apply(struct scaling scaling, double stored) {
  return (float)((float)(stored - scaling.zero_point) * scaling.scale);
}
