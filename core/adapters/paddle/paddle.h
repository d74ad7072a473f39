/* Paddle's tensors. */
#pragma once

#include "layout/framework.h"
#include "tensor/item.h"

extern const struct framework paddle_framework;

/* A paddle::Tensor, or Paddle's own at::Tensor, which starts with one; and a phi::DenseTensor. */
item_reader paddle_item_handle, paddle_item_dense;

/* Whether the object there is a phi::TensorBase. Sets no error. */
bool paddle_is_tensor(struct target *target, uint64_t address);
