/* What the command table has to say about itself. */
#pragma once

#include "base/text.h"
#include "target/target.h"

/* Adds the words, one to a line, that could complete the last word of `line`. */
void help_complete(struct target *target, const char *line, struct text *text);

/* The command reference, in Markdown. */
void help_write_reference(struct text *text);
