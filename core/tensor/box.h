/* Fetching the stored bytes of a box of elements in few reads, whatever the strides. */
#pragma once

#include "tensor/tensor.h"

/* A rectangular part of a tensor: along dimension d, `sizes[d]` positions from `start[d]` on. */
struct box {
  int64_t start[RANK_LIMIT];
  int64_t sizes[RANK_LIMIT];
};

/* Copies the box's elements into `bytes`, in row-major order and this machine's byte order. They
 * are as stored: no quantization, conjugate bit or negative bit is applied. The tensor must be
 * dense, its dtype not packed, and the box not empty. If a read fails, it fills `bytes` with zeros
 * and returns false, with the request's error set. */
bool box_read(struct request *request, const struct tensor *tensor, const struct box *box,
              void *bytes);
