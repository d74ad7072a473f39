/* PyTorch's operators, for adapters/operators.h. */
#pragma once

#include "adapters/operators.h"

extern const struct operators torch_operators;
