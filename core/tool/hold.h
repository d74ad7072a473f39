/* Keeping a running process still while it is read. */
#pragma once

#include "target/core_file.h"

struct hold {
  struct thread *threads; /* the main one first; registers are zeros if it would not stop */
};

/* hold_end must follow, even a failure. If this program dies first, the kernel does the same. */
bool hold_begin(struct hold *hold, struct arena *arena, int pid, struct error *error);
/* A process that was stopped stays so, and any signal that arrived meanwhile is delivered. */
void hold_end(const struct hold *hold);
