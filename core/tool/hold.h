/* Keeping a running process still while it is read. */
#pragma once

#include "memory/core_file.h"

struct hold {
  struct thread *threads; /* the main one first; one that would not stop has no known registers */
};

/* Stops every thread of process `pid`, and lists them with their registers in `hold`, using
 * `arena`. Returns false, with `error` set, if the process cannot be traced. hold_end must follow,
 * even after a failure; if tensorloupe dies first, the kernel lets the process go. */
bool hold_begin(struct hold *hold, struct arena *arena, int pid,
                const struct architecture *architecture, struct error *error);

/* Lets the process go on. One that was stopped beforehand stays so, and any signal that arrived
 * meanwhile is delivered. */
void hold_end(const struct hold *hold);
