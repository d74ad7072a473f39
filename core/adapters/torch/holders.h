/* The types that hold tensors: handles, optionals, lists and IValues. */
#pragma once

#include "tensor/item.h"

item_reader torch_item_impl, torch_item_handle, torch_item_optional, torch_item_optional_ref,
    torch_item_maybe_owned, torch_item_ivalue, torch_item_list, torch_item_array_ref,
    torch_item_small_vector, torch_item_vector;
