/* How commands come by tensors' names. Each function returns false if the request has an error. */
#pragma once

#include "command/command.h"
#include "search/names.h"

/* Searches memory for every tensor, and names them unless --no-names was given. */
bool naming_take_census(struct invocation *invocation, struct census *census);

/* Returns names that are good for the `wanted` tensors, with no search of memory. Null if
 * --no-names was given, or none of them is a whole tensor. */
struct names *naming_find_for(struct invocation *invocation, const struct tensor *const *wanted,
                              size_t count);
