/* The small types around a tensor, which print as Python would. */
#pragma once

#include "tensor/item.h"

item_reader torch_item_int64, torch_item_sym_int, torch_item_scalar, torch_item_scalar_type,
    torch_item_type_meta, torch_item_device, torch_item_options, torch_item_key_set,
    torch_item_number;

struct item torch_number_at(struct target *target, const char *dtype, uint64_t address);

/* The dtype whose elements have this C++ type, or null. */
const struct dtype *torch_dtype_of_type(struct target *target, const struct type *type);
