/* The forms of `tensor types`. */
#pragma once

#include "render/page.h"

/* A line for each of the `types`, and for each of the `problems`. */
text_form form_types;

/* How many types were `added` from a `file`. */
text_form form_types_loaded;
