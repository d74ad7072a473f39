/* The program's memory as the debugger reads it. This serves where it cannot be read directly: a
 * remote target, a recording, or the global variables of a program that has not started. */
#pragma once

#include "memory/space.h"

/* `host` must outlive the space, which is allocated in `arena`. */
struct space *host_space_create(struct arena *arena, const struct tl_host *host);
