/* Plain C and C++ containers of numbers as tensors: arrays, std::array, std::vector and std::span,
 * nested in any way. */
#pragma once

#include "program/values.h"
#include "tensor/tensor.h"

/* Whether `value` is one of those, or a single number. This goes by its type, and sets no error. */
bool array_holds_numbers(struct program *program, struct value value);

/* Never null. It is an error if vectors inside it differ in length, and `name` is then what the
 * message calls it. Memory that makes no sense is left as an error too, for tensor_absorb_error. */
struct tensor *array_read(struct program *program, struct value value, const char *name);
