/* Reading a local process without going through the debugger. */
#pragma once

#include "base/arena.h"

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

/* As memory_written_pages. Reading an untouched page would make the kernel map it. */
uint64_t process_written_pages(int pid, uint64_t address);

/* The number after `label` in its status file, or 0. */
long process_status(long pid, const char *label);

struct process_mapping {
  struct process_mapping *next;
  uint64_t start, end, offset;
  char permissions[4]; /* as in `rw-p` */
  const char *path;
};

/* In order of address. */
struct process_mapping *process_mappings(struct arena *arena, int pid);
/* The real folder of the library or executable that this code is in. */
const char *process_own_folder(struct arena *arena);
