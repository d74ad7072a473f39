/* Tensors whose values are computed on demand: the lazy TorchScript back end, and XLA. */
#pragma once

#include "adapters/torch/impl.h"

/* Whether `tensor`, which has already been read, is on a lazy or an XLA device. */
bool torch_is_deferred(const struct tensor *tensor);

/* These back ends put a functional wrapper around every tensor, which Python never shows. This
 * gives `wrapper`, of FORM_WRAPPER, the shape and values of the tensor inside it, in place. It
 * keeps its own device, address and attributes. */
void torch_see_through_functional(struct tensor *wrapper);
