/* A result as JSON. */
#pragma once

#include "base/text.h"
#include "result/result.h"

/* Adds the result to `text` on one line, without its details. Integers are exact, an address is a
 * hexadecimal string, and a complex number is a pair. JSON has no NaN or infinity, so those are the
 * strings "nan", "inf" and "-inf". */
void json_render(const struct result *result, struct text *text);
