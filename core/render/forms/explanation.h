/* The form of `tensor why`. */
#pragma once

#include "render/page.h"

text_form form_explanation;

/* Adds a line, after `margin`, for each of the first `limit` tensors that were last seen finite. */
void explanation_add_last_finite(struct text *text, const struct result *result, const char *margin,
                                 size_t limit);
