/* TensorAccessor and PackedTensorAccessor, as tensors. */
#pragma once

#include "tensor/item.h"

/* Reads an accessor as a tensor in the request's arena. An accessor does not know its device, so
 * its values are shown only if they are in host memory. Sets the request's error if the debug
 * information lacks its members or they make no sense. */
item_reader torch_item_accessor;
