/* What the forms of `tensor list`, `tensor stack` and the like share. A row is a record that
 * rows_describe_entry has filled in. */
#pragma once

#include "render/page.h"

/* Returns the ending of a noun that there are `count` of. */
const char *found_plural(int64_t count);

/* Returns an amount of memory, such as `1.5 MiB`, in `arena`. */
const char *found_size_text(struct arena *arena, uint64_t bytes);

/* Adds a line such as `0x5581d0  float32[2, 3] cpu  parameter  model.weight`, and any problem. */
void found_add_row(struct text *text, const struct result *row);

/* Each adds only a part of that: the counts such as `nan=3`, the roles, and the name or the holder.
 */
void found_add_nonfinite(struct text *text, const struct result *row);
void found_add_roles(struct text *text, const struct result *row);
void found_add_label(struct text *text, const struct result *row);

/* Ends the page with why the search may have missed tensors or names, if it may have. */
void found_add_gaps(struct page *page, const struct result *result);

/* Adds a native function's name without its parameters, which run to hundreds of characters. */
void found_add_function(struct text *text, const char *function);

/* Adds one of Python's frames, as `forward (train.py:21)  in model.head`. */
void found_add_python_place(struct text *text, const struct result *frame);

/* Returns the words that go before a Python exception's type, such as `Handling`. */
const char *found_exception_verb(const struct result *exception);

/* Ends the page with the commands in the result's `next`, under a heading, if there are any. */
void found_add_next(struct page *page, const struct result *result);
