/* DLTensor, DLManagedTensor and DLManagedTensorVersioned. */
#pragma once

#include "tensor/item.h"

item_reader dlpack_item;
