/* What stands between a tensor's brackets, in Python's syntax. */
#pragma once

#include "tensor/tensor.h"

/* Null on error. */
struct tensor *subscript_apply(struct target *target, const struct tensor *tensor,
                               const char *inside);
