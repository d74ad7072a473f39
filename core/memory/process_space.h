/* The memory of a stopped process on this machine, read without the debugger. That is many times
 * faster than LLDB, and it fails on the pages that reserve a GPU's addresses, where a debugger
 * reads zeros. */
#pragma once

#include "memory/space.h"

/* Writes go to `writer`, the debugger's view of the same process, so that the debugger's own caches
 * stay right. The space is allocated in `arena`. */
struct space *process_space_create(struct arena *arena, int pid, struct space *writer);

/* Whether `pid` is a process of this machine that this process, or a child of it such as
 * lldb-server, is tracing, and that the kernel lets us read. A remote target's pid may belong to
 * some other process here. */
bool process_is_ours(int pid);

/* Whether it has ended. */
bool process_is_gone(int pid);
