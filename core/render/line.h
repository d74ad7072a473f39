/* An item as one line, for backtraces, structs and containers. */
#pragma once

#include "render/options.h"
#include "tensor/item.h"

enum { LINE_LIMIT = 120 };

/* At most `room` bytes. Reads a few elements at most. */
const char *line_render(struct target *target, const struct item *item,
                        const struct print_options *options, size_t room);
