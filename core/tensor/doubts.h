/* Whether a tensor's values can be vouched for. A doubt comes from its adapter, as the descriptor's
 * `note`, or from the space that its elements lie in. The second kind covers only the bytes that
 * the tensor spans, so a slice may be free of it. Nothing here sets an error. */
#pragma once

#include "tensor/tensor.h"

/* Returns the doubts about the tensor and those that it is made of, in the request's arena. A
 * tensor that has a reason in place of its values has none. */
struct notes tensor_find_doubts(struct request *request, const struct tensor *tensor);

/* Adds them to the request's notes, and returns whether there are any. Whatever shows a tensor's
 * values, or calculates with them, must do this. tensor_require_values does. */
bool tensor_report_doubts(struct request *request, const struct tensor *tensor);
