/* Tensors whose values are computed on demand: the lazy TorchScript back end, and XLA. */
#pragma once

#include "adapters/torch/impl.h"

bool torch_is_deferred(const struct tensor *tensor);

/* These back ends put a functional wrapper around every tensor. Python never shows it. */
void torch_see_through_functional(struct tensor *wrapper);
