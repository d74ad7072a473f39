/* Calls of operators. A call is a record that arguments_describe has filled in. */
#pragma once

#include "render/page.h"

/* One line: `aten::add(self=float32[2] cpu [1., 2.], ...)`. */
text_form form_call;

/* What `tensor catch` shows at a stop. */
text_form form_caught;

/* Adds a line for each of the call's arguments, up to `limit`, after `margin`: its name, its value,
 * and what the program calls it. */
void calls_add_arguments(struct page *page, const struct result *call, const char *margin,
                         size_t limit);

/* Adds a line, after `margin`, for each of `node` and `python` that whereabouts_describe has found.
 */
void calls_add_whereabouts(struct text *text, const struct result *record, const char *margin);
