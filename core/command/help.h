/* What the command table has to say about itself. */
#pragma once

#include "base/text.h"

/* Adds the command reference, in Markdown. */
void help_write_reference(struct text *text);
