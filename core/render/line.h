/* An item as one line, for backtraces, structs and containers. */
#pragma once

#include "base/text.h"
#include "render/options.h"
#include "tensor/keyed.h"

/* What ends a line whose values are in doubt. */
#define DOUBT_MARK " (?)"

/* The usual `room` for a line, in bytes. */
enum { ONE_LINE_WIDTH = 120 };

/* Returns the item as a line of at most `room` bytes, in the request's arena. A tensor shows the
 * start of its header and its first few values, which are all that is read; inside a sequence it
 * shows no values. What does not fit gives way to `...`. Values that cannot be read give way to the
 * reason. An error that cannot become a reason, such as an interrupt, stays as the request's. */
const char *line_render(struct request *request, const struct item *item,
                        const struct print_options *options, size_t room);

/* Adds a module's line, given what keyed_list_weights returns for it. */
void line_add_module(struct text *text, const struct keyed *module, const struct array *weights);
