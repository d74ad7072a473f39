#include "target/workers.h"

#include "base/numbers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

enum { TASKS_PER_WORKER = 4, STACK_BYTES = 1 << 20 };

struct queue {
  const struct job *job;
  atomic_int_fast64_t next;
  int64_t end;
};

struct worker {
  struct queue *queue;
  int number;
  struct target *target, fork;
  jmp_buf out_of_memory;
  pthread_t thread;
  bool started;
};

static void take_tasks(struct worker *worker) {
  struct queue *queue = worker->queue;
  const struct job *job = queue->job;
  for (int64_t task; (task = atomic_fetch_add(&queue->next, 1)) < queue->end;) {
    job->run(worker->target, job->context, worker->number, task);
    if (worker->number > 0
            ? !target_ok(worker->target)
            : !target_keep_going(worker->target, job->work, (double)task / (double)job->total))
      atomic_store(&queue->next, queue->end);
  }
}

static void *work(void *argument) {
  struct worker *worker = argument;
  if (setjmp(worker->out_of_memory))
    error_set(&worker->target->error, ERROR_REFUSED, "out of memory");
  else
    take_tasks(worker);
  return NULL;
}

/* Signals are the debugger's, so the threads take none. One that cannot start is not missed. */
static void start(struct target *target, struct worker *worker) {
  sigset_t all, before;
  pthread_attr_t attributes;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  worker->fork = target_fork(target, &worker->out_of_memory);
  worker->target = &worker->fork;
  worker->started = pthread_create(&worker->thread, &attributes, work, worker) == 0;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void join(struct target *target, struct worker *worker) {
  if (worker->started)
    pthread_join(worker->thread, NULL);
  if (!target_ok(&worker->fork))
    error_set(&target->error, worker->fork.error.kind, "%s", worker->fork.error.message);
  if (worker->fork.file_from_disk && !target->file_from_disk)
    target->file_from_disk = arena_format(&target->results, "%s", worker->fork.file_from_disk);
  arena_clear(&worker->fork.arena);
}

void workers_run(struct target *target, const struct job *job, int count, int64_t first,
                 int64_t end) {
  jmp_buf *out_of_memory = target->arena.out_of_memory;
  struct arena arena = {.out_of_memory = out_of_memory};
  struct queue queue = {job, first, end};
  struct worker *workers = ARENA_NEW(&arena, struct worker, (size_t)count);
  for (int i = 0; i < count; i++) {
    workers[i].queue = &queue;
    workers[i].number = i;
    workers[i].target = target;
    if (i > 0)
      start(target, &workers[i]);
  }
  /* The calling thread's own work must not jump past the joining. */
  target->arena.out_of_memory = &workers->out_of_memory;
  work(workers);
  target->arena.out_of_memory = out_of_memory;
  for (int i = 1; i < count; i++)
    join(target, &workers[i]);
  arena_clear(&arena);
}

int workers_count(const struct target *target, int wanted, int64_t tasks) {
  cpu_set_t allowed;
  if (!target_can_fork(target) || tasks < INT64_C(2) * TASKS_PER_WORKER ||
      sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return 1;
  return (int)MIN(MIN(wanted ? wanted : CPU_COUNT(&allowed), WORKER_LIMIT),
                  tasks / TASKS_PER_WORKER);
}
