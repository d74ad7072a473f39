/* The host for a core or a process with no debugger. It knows no types and no variables. */
#pragma once

#include "memory/core_file.h"
#include "tensorloupe.h"

#include <signal.h>

struct plain_host {
  struct tl_target identity;
  const struct architecture *architecture;
  const struct process_mapping *mappings;     /* of a process */
  const struct process_mapping *next_mapping; /* after the last that was named as a module */
  const struct thread *thread;                /* the selected one; may be null */
};

/* The signal that asked for the work to stop, or 0. */
extern volatile sig_atomic_t plain_host_interruption;

/* With a null `host`, only `poll` and `show_progress` may be called. */
struct tl_host plain_host_callbacks(struct plain_host *host);

/* Has SIGINT, SIGTERM and SIGHUP set plain_host_interruption, since stopping in good order leaves
 * no partial file. A second signal ends the executable at once. */
void plain_host_catch_interruptions(void);
