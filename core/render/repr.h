/* PyTorch's `repr` of a tensor of any form. Where releases differ, this is the newest's. */
#pragma once

#include "render/options.h"
#include "tensor/tensor.h"

/* Returns the repr, which lasts as long as the request's arena. A tensor with a reason gives just
 * that reason. If a read fails, it leaves the request's error set, and the text means nothing. */
const char *repr_render(struct request *request, const struct tensor *tensor,
                        const struct print_options *options);
