/* Paddle's tensors. */
#pragma once

#include "adapters/family.h"
#include "layout/framework.h"
#include "tensor/item.h"

extern const struct framework paddle_framework;
extern const struct family paddle_family;

/* Reads the Python tensor at the value's address. */
item_reader paddle_item_python;

/* Both readers ignore the value's type, and return a tensor in the request's arena. They set
 * the request's error if there is no layout, or if the object is freed or makes no sense. */

/* Reads a paddle::Tensor, or Paddle's own at::Tensor, which starts with one. */
item_reader paddle_item_handle;

/* Reads a phi::DenseTensor. Another kind of phi::TensorBase gets a reason in place of values. */
item_reader paddle_item_dense;

/* Whether the object at `address` is a phi::TensorBase. Any address may be tried: one that holds no
 * object gives false without setting an error. */
bool paddle_is_tensor(struct program *program, uint64_t address);
