/* c10::Symbol: the names of dimensions and of lazy operations. */
#pragma once

#include "adapters/torch/fields.h"

/* `field` is F_SYMBOL_QUALIFIED or F_SYMBOL_UNQUALIFIED. Null, with no error, if the name cannot
 * be had. */
const char *torch_symbol_name(struct target *target, uint64_t symbol, enum torch_field field);

/* `aten::add` for `at::_ops::add_Tensor::call(...)`. Null if that is no operator's entry point. */
const char *torch_operator_of(struct target *target, const char *function);
