/* TensorAccessor and PackedTensorAccessor, as tensors. */
#pragma once

#include "tensor/item.h"

item_reader torch_item_accessor;
