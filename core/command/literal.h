/* Numbers as people type them. */
#pragma once

#include "tensor/encode.h"

/* `3`, `-0x10`, `2.5`, `1e-3f`, `nan`, `-inf`, `float('inf')`, `True`, `1+2j`, `(1+2j)`. */
bool literal_parse(const char *text, struct typed_number *value);
