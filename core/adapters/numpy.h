/* NumPy's arrays, read by its C ABI, so with no debug information. */
#pragma once

#include "tensor/item.h"

item_reader numpy_item;

/* Sets no error if it is not. */
bool numpy_is_array(struct target *target, uint64_t address);
