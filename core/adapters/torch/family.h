/* PyTorch's tensors as a family: how to recognise a c10::TensorImpl, and its autograd graph. */
#pragma once

#include "adapters/family.h"

extern const struct family torch_family;
