/* Breakpoints that print and go on. */
#pragma once

#include "command/traces.h"

/* Returns what to print for one pass of a trace that has been resumed. `actions` receives what else
 * the debugger is to do, as tl_trace_hit gives it. Trouble with the program becomes a part of the
 * text, so this sets an error only for an interrupt, or a log that cannot be written. */
const char *trace_hit(struct invocation *invocation, struct trace *trace, int *actions);

/* Whether the invocation's LOCATION is an operator, and if so which. */
bool trace_is_of_operator(const struct invocation *invocation, struct operator_choice *choice);
