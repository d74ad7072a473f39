/* The text of `tensor whose`. */
#pragma once

#include "render/page.h"

text_form form_owners;

/* Adds one of the rows of rows_describe_owners, such as `at [2, 0] of 0x5581d0  float32[4, 3] cpu`.
 */
void owners_add_row(struct text *text, const struct result *row);
