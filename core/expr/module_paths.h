/* Expressions for the modules that C++ holds, and for their parameters and buffers. Each one is
 * made by taking the evaluator's own steps, so it leads where it says. */
#pragma once

#include "base/array.h"
#include "expr/scope.h"

/* Returns an array of `struct keyed_path`, in the request's arena, where each comes after its
 * owner. It covers the modules that the debugger's variables lead to, and those in `found`, which
 * is an array of addresses. A model is named by its outermost variable, or else by its address. The
 * only error is an interrupt. */
struct array module_paths_list(const struct scope *scope, const struct array *found);
