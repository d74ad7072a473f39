/* The GPU's memory, as a debugger that has a device reads it. */
#pragma once

#include "memory/space.h"

/* The space is allocated in `arena`, and `host` must outlive it. `is_dump` says that the debugger
 * is reading a dump, and so what it means if a read fails. */
struct space *gpu_host_space_create(struct arena *arena, const struct tl_host *host, bool is_dump);
