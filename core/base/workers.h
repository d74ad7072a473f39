/* Sharing numbered tasks among threads. */
#pragma once

#include "base/request.h"

enum { WORKER_LIMIT = 64 };

struct job {
  const char *work; /* names it in progress reports */
  int64_t total;    /* the number of tasks in the whole job */
  /* Does one task, on any thread. `request` belongs to that worker alone: what is allocated in it
   * is freed when workers_run returns, and an error in it ends the job. */
  void (*run)(struct request *request, void *context, int worker, int64_t task);
  void *context;
};

/* How many workers are worth starting for so many tasks. `wanted` is the most that the user allows,
 * or 0 for one on each processor. */
int workers_count(int wanted, int64_t tasks);

/* Runs the tasks from `first` up to `end` on `count` workers, and waits for them. Worker 0 is the
 * calling thread, so a job that calls the host must have a count of 1. The first worker's error
 * becomes that of `request`. */
void workers_run(struct request *request, const struct job *job, int count, int64_t first,
                 int64_t end);
