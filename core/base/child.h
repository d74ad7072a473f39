/* Running a helper program on the debugger's own machine. */
#pragma once

#include "base/text.h"

/* Runs a command with no input, and waits for it to end. `arguments` ends with null, and its first
 * entry is looked for in PATH. What the command prints on either stream, or why it could not start,
 * is added to `output`. Returns whether it ran and exited with status 0. */
bool child_run(const char *const *arguments, struct text *output);
