/* What the debugger's own print and an IDE get for a value whose type has a printer. Each function
 * returns its text, which means nothing if it has set the request's error. */
#pragma once

#include "command/command.h"

/* The text of tl_format: the long form if the value is `alone`, and otherwise one line. */
const char *printing_format(struct invocation *invocation, const struct tl_value *value,
                            bool alone);

/* The JSON of tl_children. */
const char *printing_children(struct invocation *invocation, const struct tl_value *value,
                              const struct tl_branch *branch);
