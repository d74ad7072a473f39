/* A call whose arguments are IValues on a stack, as TorchScript makes one, and C++ with
 * `callBoxed`. It is found from inside: a frame runs one of an operator's kernels, and near it are
 * pointers to that operator and to a stack that fits its schema. */
#pragma once

#include "adapters/calls.h"
#include "program/frames.h"

/* Looks in the frames inside `end_level`. Returns null, with no error, unless exactly one operator
 * and one stack fit. `level` receives the first frame outside the kernel. */
struct call *boxed_call_read(struct program *program, const struct frames *frames, int end_level,
                             int *level);
