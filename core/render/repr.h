/* PyTorch's `repr` of a tensor of any form. Where releases differ, this is the newest's. */
#pragma once

#include "render/options.h"
#include "tensor/tensor.h"

/* A tensor with a reason gives that reason. A read that fails is left as the target's error. */
const char *repr_render(struct target *target, const struct tensor *tensor,
                        const struct print_options *options);
