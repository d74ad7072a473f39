/* NumPy's arrays, read by its C ABI, so with no debug information. */
#pragma once

#include "adapters/family.h"
#include "tensor/item.h"

extern const struct family numpy_family;

/* Reads the ndarray at the value's address as a tensor in the request's arena. The value's type is
 * not used. Sets the request's error if there is no live array there. */
item_reader numpy_item;

/* Whether the object at `address` is an ndarray or of a subclass. Any address may be tried: one
 * that holds no Python object gives false without setting an error. */
bool numpy_is_array(struct program *program, uint64_t address);
