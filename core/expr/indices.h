/* From what stood between a tensor's brackets to a view of it, by PyTorch's rules. */
#pragma once

#include "expr/operand.h"

/* `index` is a single index, or a tuple of them. Null, with an error, if PyTorch would refuse it.
 */
struct tensor *indices_apply(const struct scope *scope, const struct tensor *tensor,
                             struct operand *index);
