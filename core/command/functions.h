/* Functions of a tensor for use in the debugger's own expressions, such as breakpoint conditions.
 */
#pragma once

#include "command/command.h"

/* Outputs a number. */
bool functions_call(struct request *request, uint32_t index, const struct tl_value *arguments,
                    uint32_t count);
