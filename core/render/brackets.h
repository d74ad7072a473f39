/* A dense tensor's values in nested brackets, summarized and wrapped as PyTorch does. */
#pragma once

#include "base/text.h"
#include "render/options.h"
#include "tensor/tensor.h"

/* `indent` is the column at which the first bracket stands. Reads only what it shows. */
void brackets_render(struct target *target, const struct tensor *tensor, int indent,
                     const struct print_options *options, struct text *text);

/* Whether some values give way to `...`. */
bool brackets_leave_out(const struct tensor *tensor, const struct print_options *options);
