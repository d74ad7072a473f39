/* What `tensor print` shares with traces and with the debugger's own print. */
#pragma once

#include "command/command.h"

/* Fills in the invocation's result for form_values. `name` is the item's expression, or null. With
 * a header, a tensor that will be summarized gets its figures too, if they are cheap to work out.
 * Fails if the chosen style cannot show such a tensor. */
bool print_describe(struct invocation *invocation, struct item item, const char *name,
                    bool with_header);
