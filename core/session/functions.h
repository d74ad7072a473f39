/* Functions of a tensor for the debugger's own expressions, such as breakpoint conditions. */
#pragma once

#include "command/command.h"

/* Calls the function that tl_function lists at `index`, and returns a number as Python would write
 * it. Returns null, with the request's error set, if it fails. */
const char *functions_call(struct invocation *invocation, uint32_t index,
                           const struct tl_value *arguments, uint32_t count);
