/* Running a helper program on the debugger's own machine. */
#pragma once

#include "base/text.h"

/* Runs `arguments` (null-terminated, found through PATH) with no input, and adds what it prints,
 * or why it could not start, to `output`. Returns whether it succeeded. */
bool child_run(const char *const *arguments, struct text *output);
