/* The plain forms, which need to know nothing about the result. */
#pragma once

#include "render/page.h"

/* A line for each value of a record that is not null: its key, and then the value, lined up. */
text_form form_fields;

/* The result's `message`, as it is. */
text_form form_message;

/* Adds a number, an address, a text or a list of those, spelled much as JSON does. Null is `?`. */
void fields_add_value(struct text *text, const struct result *value);

/* Returns one of a tensor's figures, in `arena`. An integer is in full. Any other has six digits,
 * or as many as tell the record's `min` from its `max`. */
const char *fields_figure(struct arena *arena, const struct result *record, const char *key);
