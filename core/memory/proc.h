/* What /proc says about a process of this machine. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* The number after `label` in its status file, such as "\nTracerPid:". 0 if there is none. */
long process_status(long pid, const char *label);

struct process_mapping {
  struct process_mapping *next;
  uint64_t start, end;
  uint64_t offset; /* into the file */
  bool is_readable, is_writable, is_private;
  const char *path; /* or a name such as `[heap]`; empty if it has neither */
};

/* A list in order of address, in `arena`. Null if the process cannot be looked at. */
struct process_mapping *process_mappings(struct arena *arena, int pid);

/* The same from a copy of /proc/PID/maps, which it changes and points into. */
struct process_mapping *process_mappings_in(struct arena *arena, char *text);

/* The real folder of the library or executable that this code is in. */
const char *process_own_folder(struct arena *arena);
