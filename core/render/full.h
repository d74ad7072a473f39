/* The long form of an item, for when the user asked for it by itself. */
#pragma once

#include "base/text.h"
#include "render/options.h"
#include "tensor/item.h"

/* Returns a tensor's values as text, which lasts as long as the request's arena. If a read fails,
 * it leaves the request's error set, and the text means nothing. */
typedef const char *tensor_renderer(struct request *request, const struct tensor *tensor,
                                    const struct print_options *options);

/* Adds the item to `text`. A tensor gets a line with its header and `header_tail`, unless that is
 * null, and then what `render` gives. If it has no values, or they cannot be read, it always gets
 * its header, and then the reason. A sequence that holds tensors gets a line for each element, and
 * anything else one line. The text may pass `max_output`, so full_truncate should follow. An error
 * that cannot become a reason, such as an interrupt, stays as the request's error. */
void full_render(struct request *request, const struct item *item, tensor_renderer *render,
                 const char *header_tail, const struct print_options *options, struct text *text);

/* If the text is longer than `max_output`, cuts it between two numbers, and adds a line that says
 * so. */
void full_truncate(struct text *text, const struct print_options *options);
