/* Numbered tasks that read the target, shared among threads. */
#pragma once

#include "target/target.h"

enum { WORKER_LIMIT = 64 };

struct job {
  const char *work; /* for progress reports */
  int64_t total;    /* of tasks */
  /* Runs on any thread, with a target that is its worker's own. An error there ends the job. */
  void (*run)(struct target *target, void *context, int worker, int64_t task);
  void *context;
};

/* How many workers are worth starting. `wanted` is 0 for one on each processor. */
int workers_count(const struct target *target, int wanted, int64_t tasks);
/* The calling thread is worker 0. */
void workers_run(struct target *target, const struct job *job, int count, int64_t first,
                 int64_t end);
