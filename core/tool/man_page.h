/* The man page, from the tables of subcommands, commands and options. */
#pragma once

#include "base/text.h"

/* Adds tensorloupe(1), in roff. */
void man_page_write(struct text *text);
