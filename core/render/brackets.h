/* A dense tensor's values in nested brackets, summarized and wrapped as PyTorch does. */
#pragma once

#include "base/text.h"
#include "render/options.h"
#include "tensor/tensor.h"

/* Adds the values to `text`. `indent` is the column at which the first bracket stands. It reads
 * only the elements that it shows, and stops soon after the text passes `max_output`. If a read
 * fails, it adds nothing and leaves the request's error set. */
void brackets_render(struct request *request, const struct tensor *tensor, int indent,
                     const struct print_options *options, struct text *text);

/* Returns whether these options make brackets_render put `...` in place of some values. */
bool brackets_leave_out(const struct tensor *tensor, const struct print_options *options);
