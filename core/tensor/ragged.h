/* The components of a nested tensor. */
#pragma once

#include "tensor/tensor.h"

/* Returns component `number` of a FORM_RAGGED tensor, as a dense view of its buffer in the
 * request's arena. `number` must be below `sizes[0]`. If the tensor's tables cannot be read, or
 * place the component outside the buffer, it sets the request's error and returns a view of the
 * whole buffer, so the result is never null. */
struct tensor *ragged_component(struct request *request, const struct tensor *tensor,
                                int64_t number);
