/* Changing a tensor's values: the only code that writes to the program. */
#pragma once

#include "tensor/encode.h"
#include "tensor/tensor.h"

/* Everything is checked, and all of the source read, before any value changes. */
bool assign_tensor(struct target *target, const struct tensor *destination,
                   const struct tensor *source);
bool assign_number(struct target *target, const struct tensor *destination,
                   struct typed_number value);
