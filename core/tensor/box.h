/* Fetching the stored bytes of a box of elements in few reads, whatever the strides. */
#pragma once

#include "tensor/tensor.h"

struct box {
  int64_t start[RANK_LIMIT], sizes[RANK_LIMIT];
};

/* Fills `bytes` in row-major order and this machine's byte order. The box must not be empty, nor
 * the dtype packed. */
bool box_read(struct target *target, const struct tensor *tensor, const struct box *box,
              void *bytes);
