/* Breakpoints that print and go on. A session keeps a list of them. */
#pragma once

#include "command/command.h"

/* Frees the whole list, which may be empty. */
void traces_destroy(struct trace *traces);

/* Returns what to print for one pass of trace `id`. `actions` receives what else the debugger is to
 * do, as tl_trace_hit gives it. Trouble with the program becomes a part of the text, so this sets
 * an error only for an interrupt, an unknown `id`, or a log that cannot be written. */
const char *trace_hit(struct invocation *invocation, uint32_t id, int *actions);
