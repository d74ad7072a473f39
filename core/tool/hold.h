/* Keeping a running process still while it is read. */
#pragma once

#include "memory/core_file.h"

#include <pthread.h>
#include <semaphore.h>

struct hold {
  struct thread *threads; /* the main one first; one that would not stop has no known registers */

  /* The rest is hold.c's own. */
  int pid;
  const struct architecture *architecture;
  struct error *error;
  struct arena arena;
  pthread_t tracer;
  bool has_tracer;
  sem_t has_stopped, may_go_on;
};

/* Starts to stop every thread of process `pid`, so that several processes can be stopped at once.
 * `hold` must not move. hold_wait must follow, and then hold_end, even after a failure; if
 * tensorloupe dies first, the kernel lets the process go. */
void hold_start(struct hold *hold, int pid, const struct architecture *architecture,
                struct error *error);

/* Waits until the threads have stopped, and are listed with their registers. Returns false, with
 * that `error` set, if the process cannot be traced. */
bool hold_wait(struct hold *hold);

/* Lets the process go on, and frees the list. One that was stopped beforehand stays so, and any
 * signal that arrived meanwhile is delivered. */
void hold_end(struct hold *hold);
