/* The forms of answers about a whole state: a model, an optimizer, or a dict or a list of tensors.
 */
#pragma once

#include "render/page.h"

text_form form_state_saved;
text_form form_state_difference; /* it lists as many rows as the detail `limit` says */

/* Adds words for a row's `max_abs` and `max_abs_index`, such as `by up to 0.5 at [3, 4]`. */
void states_add_distance(struct text *text, const struct result *row);
