/* How a tensor is computed, in a library such as ggml whose graph is made of the tensors
 * themselves: each names its operation and points to its inputs. A whole tensor of such a library
 * has one of these as its descriptor's `computation`, in the request's arena. A slice has none. */
#pragma once

#include "tensor/item.h"

struct computation {
  const char *operation;      /* null for a leaf, such as a weight */
  uint64_t address;           /* of the tensor's own object; 0 if only a copy of that was read */
  const struct value *inputs; /* objects in the program's memory, which have not been read */
  int input_count;
  item_reader *read_input;
};
