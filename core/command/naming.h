/* How commands come by tensors' names. Each function returns false if the request has an error. */
#pragma once

#include "command/command.h"
#include "search/names.h"

/* Searches memory for every tensor, and names them unless --no-names was given. */
bool naming_take_census(struct invocation *invocation, struct census *census);

/* The same, but it fails if there was nothing to search for and Python leads to no tensor either.
 */
bool naming_require_census(struct invocation *invocation, struct census *census);

/* Its two steps. */
bool naming_search(struct invocation *invocation, struct census *census);
bool naming_require_names(struct invocation *invocation, struct census *census);

/* Makes a census of the `wanted` tensors that are live, and of those that Python and autograd lead
 * to, and names them. Memory is not searched. */
bool naming_gather_census(struct invocation *invocation, const struct tensor_identity *wanted,
                          size_t count, struct census *census);

/* The same for all that Python's variables lead to, in any module of the user's. */
bool naming_gather_everything(struct invocation *invocation, struct census *census);

/* Returns a pattern, from one that a user has typed. A name is full of brackets, so the
 * only special characters are `*` and `?`. With neither, it may be any part of the name. */
const char *naming_read_pattern(struct arena *arena, const char *typed);

/* Returns whether such a pattern matches all of `name`. Either kind of quote matches both. */
bool naming_matches(const char *pattern, const char *name);

/* Returns names that are good for the `wanted` tensors, with no search of memory. Null if
 * --no-names was given, or none of them is a whole tensor. */
struct names *naming_find_for(struct invocation *invocation, const struct tensor *const *wanted,
                              size_t count);
struct names *naming_find_for_identities(struct invocation *invocation,
                                         const struct tensor_identity *wanted, size_t count);
