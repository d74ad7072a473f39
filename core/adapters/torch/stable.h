/* The handles of PyTorch's stable ABI, and those of the code that AOTInductor generates. Each leads
 * to an at::Tensor that PyTorch keeps for it, and gives `<null>` if it is empty or has been moved
 * from. They set the request's error if what they lead to is no tensor. */
#pragma once

#include "tensor/item.h"

/* torch::stable::Tensor, AtenTensorHandle and ConstantHandle, which all start with the pointer. */
item_reader torch_item_stable;
item_reader torch_item_stable_optional; /* optional<torch::stable::Tensor>; `None` if it is empty */
item_reader torch_item_owning_handle;   /* RAIIAtenTensorHandle */

item_reader torch_item_opaque; /* what an AtenTensorHandle points to */

/* The size of each of those classes. */
enum { STABLE_CLASS_SIZE = 16 };
