/* Reading the values of a dense tensor. */
#pragma once

#include "tensor/tensor.h"

/* Reads `count` elements along the last dimension, from `index` on. */
bool elements_read(struct target *target, const struct tensor *tensor, const int64_t *index,
                   int64_t count, union number *numbers);

/* Reads `count` elements in row-major order, from the `first` on. */
bool elements_read_flat(struct target *target, const struct tensor *tensor, int64_t first,
                        int64_t count, union number *numbers);

/* The index of the element at `position` in row-major order. */
void elements_index_of(const struct tensor *tensor, int64_t position, int64_t *index);
