#include "base/workers.h"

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
  struct request request;
  jmp_buf out_of_memory;
  pthread_t thread;
  bool has_thread;
};

static void take_tasks(struct worker *worker) {
  struct queue *queue = worker->queue;
  const struct job *job = queue->job;
  for (;;) {
    int64_t task = atomic_fetch_add(&queue->next, 1);
    if (task >= queue->end)
      return;
    job->run(&worker->request, job->context, worker->number, task);
    if (!request_keep_going(&worker->request, job->work, (double)task / (double)job->total))
      atomic_store(&queue->next, queue->end);
  }
}

static void *work(void *argument) {
  struct worker *worker = argument;
  if (setjmp(worker->out_of_memory)) {
    error_set(&worker->request.error, ERROR_REFUSED, "out of memory");
    atomic_store(&worker->queue->next, worker->queue->end);
  } else {
    take_tasks(worker);
  }
  return NULL;
}

/* Signals are the debugger's, so the thread takes none. If it cannot start, the others do its
 * share. */
static void start_thread(struct worker *worker) {
  sigset_t all;
  sigset_t before;
  pthread_attr_t attributes;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  worker->has_thread = pthread_create(&worker->thread, &attributes, work, worker) == 0;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void begin_own_request(struct worker *worker, const struct request *parent) {
  const struct tl_host *user = worker->number == 0 ? parent->user : NULL;
  request_begin(&worker->request, user, &worker->out_of_memory);
  worker->request.from_disk = parent->from_disk;
  worker->request.next_poll = parent->next_poll;
  worker->request.next_progress = parent->next_progress;
  worker->request.part = parent->part;
}

static void hand_back(const struct request *own, struct request *parent) {
  if (!request_ok(own))
    error_set(&parent->error, own->error.kind, "%s", own->error.message);
  notes_add_all(&parent->notes, &parent->results, &own->notes);
  if (own->file_from_disk && !parent->file_from_disk)
    parent->file_from_disk = arena_format(&parent->results, "%s", own->file_from_disk);
}

void workers_run(struct request *request, const struct job *job, int count, int64_t first,
                 int64_t end) {
  if (!request_ok(request))
    return;
  WITH_SCRATCH(request);
  struct queue queue = {.job = job, .next = first, .end = end};
  struct worker *workers = ARENA_NEW(request->arena, struct worker, (size_t)count);
  for (int i = 0; i < count; i++) {
    workers[i].queue = &queue;
    workers[i].number = i;
    begin_own_request(&workers[i], request);
    if (i > 0)
      start_thread(&workers[i]);
  }
  work(&workers[0]);
  for (int i = 1; i < count; i++)
    if (workers[i].has_thread)
      pthread_join(workers[i].thread, NULL);

  request->next_poll = workers[0].request.next_poll;
  request->next_progress = workers[0].request.next_progress;
  for (int i = 0; i < count; i++) {
    hand_back(&workers[i].request, request);
    request_end(&workers[i].request);
  }
}

int workers_count(int wanted, int64_t tasks) {
  int64_t worth_starting = MIN(tasks / TASKS_PER_WORKER, WORKER_LIMIT);
  cpu_set_t allowed;
  if (worth_starting < 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return 1;
  int most = wanted ? wanted : CPU_COUNT(&allowed);
  return (int)MIN(most, worth_starting);
}
