/* The text of a module's weights, which is the same for Python's modules and those of C++. */
#pragma once

#include "base/text.h"

/* Adds `Linear with 2 parameters and 0 buffers`. */
void module_text_add_title(struct text *text, const char *class_name, size_t parameters,
                           size_t buffers);

/* Returns the width of the column of names once it has `name` too. It starts at 0. */
size_t module_text_widen(size_t width, const char *name);

/* Starts a new line, and adds the weight that has this name and one-line form. */
void module_text_add_row(struct text *text, size_t width, const char *name, const char *line,
                         bool is_buffer);
