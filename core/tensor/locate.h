/* From an address to the element that lies there. */
#pragma once

#include "tensor/tensor.h"

enum located {
  LOCATED,
  NOT_AN_ELEMENT, /* the address is outside the tensor, or in a gap between its elements */
  TOO_TANGLED,    /* not known: the dtype is packed, or the strides interleave too much */
};

/* Finds the element of a dense tensor that has a byte at `address`. Reads no memory. On LOCATED,
 * `index` has one entry for each dimension; where elements overlap, it is that of one of them. */
enum located tensor_locate(const struct tensor *tensor, uint64_t address, int64_t *index);
