/* From an address to the element that lies there. */
#pragma once

#include "tensor/tensor.h"

enum located { LOCATED, NOT_AN_ELEMENT, TOO_TANGLED };

/* Of a dense tensor. Where elements overlap, `index` is that of one of them. */
enum located tensor_locate(const struct tensor *tensor, uint64_t address, int64_t *index);
