/* Python's objects as items, which is what expressions work on. */
#pragma once

#include "python/python.h"
#include "tensor/item.h"

/* Returns a tensor, a number, or else a short text that says what the object is. */
struct item python_item_of(struct python *python, uint64_t object);

/* Returns a copy of a list or a tuple of numbers, or of evenly nested ones, as a tensor of bool,
 * int64 or float64. Null, with no error, for any other object. */
struct tensor *python_numbers_as_tensor(struct python *python, uint64_t object);
