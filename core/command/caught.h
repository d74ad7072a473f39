/* What `tensor catch` shows when it stops. */
#pragma once

#include "command/command.h"
#include "command/whereabouts.h"
#include "diagnosis/judge.h"

/* Fills in the invocation's result for the selected thread, which breakpoint `number` has stopped.
 * `verdict` is null if it is at an operator's entry. */
bool caught_describe(struct invocation *invocation, const struct whereabouts *whereabouts,
                     int number, const struct verdict *verdict);
