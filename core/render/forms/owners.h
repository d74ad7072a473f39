/* The text of `tensor whose`. */
#pragma once

#include "render/page.h"

text_form form_owners;

/* Adds `line_start` and a line for each tensor that rows_describe_owners has put in `record`. */
void owners_add_lines(struct text *text, const struct result *record, const char *line_start);
