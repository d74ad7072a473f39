/* The names behind c10::Symbol, PyTorch's interned strings, which it uses for the names of
 * dimensions and operators. */
#pragma once

#include "adapters/torch/fields.h"

/* Returns the name of the symbol numbered `symbol`, in the request's arena. `field` chooses the
 * spelling: F_SYMBOL_QUALIFIED for `aten::add`, or F_SYMBOL_UNQUALIFIED for `add`. Returns null,
 * without setting an error, if the name cannot be found or read. */
const char *torch_symbol_name(struct program *program, uint64_t symbol, enum torch_field field);

/* Returns the operator that a demangled function name is the entry point of, in the request's
 * arena: `at::_ops::add_Tensor::call(...)` gives `aten::add`. If the symbols cannot be read, the
 * overload's name stays attached. Returns null for any other function. */
const char *torch_operator_of(struct program *program, const char *function);
