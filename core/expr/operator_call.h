/* `$op`: the operator that the thread is calling, whose members are its arguments. */
#pragma once

#include "expr/accessors.h"

/* A variable of the debugger's that the user has called `$op` goes first. */
resolver operator_call_resolve;

/* Replaces an operand that has a `call` with its argument of that name, or with its `result`. */
bool operator_call_select(const struct scope *scope, const struct selection *selection,
                          struct operand *operand);
