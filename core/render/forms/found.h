/* What the forms of `tensor list`, `tensor stack` and `tensor whose` share. A row is a record that
 * rows_describe_entry has filled in. */
#pragma once

#include "render/page.h"

/* Returns the ending of a noun that there are `count` of. */
const char *found_plural(int64_t count);

/* Adds a line such as `0x5581d0  float32[2, 3] cpu  parameter  model.weight`, and any problem. */
void found_add_row(struct text *text, const struct result *row);

/* Each adds only a part of that: the roles, and the name or the holder. */
void found_add_roles(struct text *text, const struct result *row);
void found_add_label(struct text *text, const struct result *row);

/* Ends the page with why the search may have missed tensors or names, if it may have. */
void found_add_gaps(struct page *page, const struct result *result);
