/* Reading a local process without going through the debugger. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether `pid` is a process of this machine that this process, or a child of it such as
 * lldb-server, is tracing, and that the kernel lets us read. */
bool process_is_ours(int pid);

bool process_is_gone(int pid);

/* Reads all of the range or fails. Unlike a debugger, it fails on PROT_NONE pages, which is how
 * device memory looks from the host. */
bool process_read(int pid, uint64_t address, void *buffer, size_t size);
