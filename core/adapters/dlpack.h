/* DLPack, the format in which frameworks hand tensors to each other. */
#pragma once

#include "tensor/item.h"

/* Reads a DLTensor, DLManagedTensor or DLManagedTensorVersioned as a tensor in the request's arena.
 * Sets the request's error if the debug information lacks its members or they make no sense. */
item_reader dlpack_item;
