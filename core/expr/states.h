/* Operands that stand for many tensors: modules, optimizers, and dicts and lists of tensors. */
#pragma once

#include "adapters/state/state.h"
#include "expr/operand.h"

/* Returns the operand's state, in the request's arena. For another kind of operand, such as one
 * tensor or a list of numbers, it returns null and sets no error for that. */
struct state *operand_as_state(const struct scope *scope, struct operand *operand);
