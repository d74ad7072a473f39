/* Breakpoints at operators: those of `catch`, and those of `trace` whose LOCATION is one. */
#pragma once

#include "command/command.h"

/* Returns what to print for one hit of trace `id`, which may be nothing. `actions` receives what
 * else the debugger is to do, as tl_catch_hit gives it. */
const char *catch_hit(struct invocation *invocation, uint32_t id, const struct tl_hit *hit,
                      int *actions);
