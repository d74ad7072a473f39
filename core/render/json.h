/* A result as JSON. */
#pragma once

#include "base/json_writer.h"
#include "result/result.h"

/* Adds the result to `text` on one line, without its details. Integers are exact, an address is a
 * hexadecimal string, and a complex number is a pair. JSON has no NaN or infinity, so those are the
 * strings "nan", "inf" and "-inf". */
void json_render(const struct result *result, struct text *text);

/* The same, as one value of a larger document. */
void json_render_with(const struct result *result, struct json_writer *writer);
