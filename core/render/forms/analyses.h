/* The forms of `tensor stats` and `tensor find`. */
#pragma once

#include "render/page.h"

/* The header of `tensor`, the figures, and a bar for each of the `bins` if there are any. */
text_form form_stats;

/* The `count`, and a line for each of the `matches`. */
text_form form_matches;
