/* A call of an operator as a result, for every command that shows one. */
#pragma once

#include "adapters/operators.h"
#include "result/result.h"
#include "search/names.h"

/* Appends the identity of each of the call's tensors, and of those that it has returned. */
void arguments_list_tensors(const struct current_call *current, struct array *identities);

/* Adds `operator`, `overload`, `stage` and `arguments`, and `result` if the call has returned. Each
 * of the last two has its value as the detail `item`. `names` may be null. */
void arguments_describe(struct result *record, struct program *program,
                        const struct current_call *current, struct names *names);
