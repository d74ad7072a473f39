/* Python's subclasses of tensors that have no storage of their own, and keep their values in other
 * tensors: DTensor and the like. */
#pragma once

#include "adapters/torch/impl.h"

/* Given such a tensor, makes it a wrapper around the one that has its values, if that is clear.
 * Otherwise its reason stays, and it gets the attribute `inner`, which names those that it has. */
void torch_read_subclass(struct torch_impl *impl);
