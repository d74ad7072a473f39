/* An item that the user asked for by itself. */
#pragma once

#include "base/text.h"
#include "render/options.h"
#include "tensor/item.h"

typedef const char *tensor_renderer(struct target *target, const struct tensor *tensor,
                                    const struct print_options *options);

/* A tensor's values come from `render`. They follow the header and `header_tail`, unless that is
 * null. A tensor with none to show gets its header and the reason either way. */
void full_render(struct target *target, const struct item *item, tensor_renderer *render,
                 const char *header_tail, const struct print_options *options, struct text *text);

/* Cuts text that is over the limit, between two numbers, and says so. */
void full_truncate(struct text *text, const struct print_options *options);
