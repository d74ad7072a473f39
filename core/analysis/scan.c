#include "analysis/scan.h"

#include "base/numbers.h"
#include "tensor/blocks.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

/* A block stays in a core's own cache between being read and being looked at. Results are merged
 * after each round, which bounds their memory. */
enum {
  BLOCK_BYTES = 256 << 10,
  CROSSED_BLOCK_BYTES = 4 << 20,
  ROUND_BLOCKS = 4096,
  ROUND_BYTES = 8 << 20
};
enum { THREAD_LIMIT = 64, BLOCKS_PER_THREAD = 4, BUFFER_BUDGET = 32 << 20, STACK_BYTES = 1 << 20 };

struct round {
  const struct order *order;
  const struct scanner *scanner;
  struct partition partition;
  int64_t first, end;
  atomic_int_fast64_t next;
  char *results;
  size_t result_size;
};

struct worker {
  struct round *round;
  struct target *target, fork;
  jmp_buf out_of_memory;
  void *buffers[INPUT_LIMIT];
  pthread_t thread;
  bool started;
};

static void scan_block(struct worker *worker, int64_t number) {
  struct round *round = worker->round;
  struct tensor *const *inputs = round->order->inputs;
  struct block block;
  partition_block(&round->partition, number, &block);
  struct chunk chunk = {.walk = &round->order->stored};
  for (int i = 0; i < INPUT_LIMIT && inputs[i]; i++) {
    chunk.dtypes[i] = blocks_dtype(inputs[i]);
    if (!blocks_read(worker->target, inputs[i], &block, worker->buffers[i]))
      return;
  }
  void *result = memset(round->results + (size_t)(number - round->first) * round->result_size, 0,
                        round->result_size);
  for (int64_t done = 0; done < block.count; done += CHUNK_LIMIT) {
    chunk.first = block.first + done;
    chunk.count = (size_t)MIN(block.count - done, CHUNK_LIMIT);
    for (int i = 0; i < INPUT_LIMIT && chunk.dtypes[i]; i++)
      chunk.bytes[i] = (char *)worker->buffers[i] + done * chunk.dtypes[i]->size;
    round->scanner->visit(round->scanner->context, &chunk, result);
  }
}

static void take_blocks(struct worker *worker) {
  struct round *round = worker->round;
  for (int64_t number; (number = atomic_fetch_add(&round->next, 1)) < round->end;) {
    scan_block(worker, number);
    bool may_go_on = worker->target == &worker->fork
                         ? target_ok(worker->target)
                         : target_keep_going(worker->target, round->scanner->work,
                                             (double)number / (double)round->partition.count);
    if (!may_go_on)
      atomic_store(&round->next, round->end);
  }
}

static void *work(void *argument) {
  struct worker *worker = argument;
  if (setjmp(worker->out_of_memory))
    error_set(&worker->fork.error, ERROR_REFUSED, "out of memory");
  else
    take_blocks(worker);
  return NULL;
}

/* Signals are the debugger's, so the threads take none. One that cannot start is not missed. */
static void start_workers(struct target *target, struct worker *workers, int count) {
  sigset_t all, before;
  pthread_attr_t attributes;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  for (struct worker *worker = workers; worker < workers + count; worker++) {
    worker->fork = target_fork(target, &worker->out_of_memory);
    worker->target = &worker->fork;
    worker->started = pthread_create(&worker->thread, &attributes, work, worker) == 0;
  }
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void join_workers(struct target *target, struct worker *workers, int count) {
  for (struct worker *worker = workers; worker < workers + count; worker++) {
    if (worker->started)
      pthread_join(worker->thread, NULL);
    if (!target_ok(&worker->fork))
      error_set(&target->error, worker->fork.error.kind, "%s", worker->fork.error.message);
    if (worker->fork.file_from_disk)
      target->file_from_disk = worker->fork.file_from_disk;
    arena_clear(&worker->fork.arena);
  }
}

/* The calling thread's own work must not jump past the joining. */
static void run_round(struct target *target, struct worker *workers, int count) {
  jmp_buf *out_of_memory = target->arena.out_of_memory;
  if (count > 1)
    start_workers(target, workers + 1, count - 1);
  target->arena.out_of_memory = &workers->out_of_memory;
  work(workers);
  target->arena.out_of_memory = out_of_memory;
  if (!target_ok(&workers->fork))
    error_set(&target->error, ERROR_REFUSED, "out of memory");
  join_workers(target, workers + 1, count - 1);
}

static int thread_count(const struct target *target, const struct scanner *scanner, int64_t blocks,
                        int64_t block_bytes) {
  cpu_set_t allowed;
  if (!target_can_fork(target) || blocks < INT64_C(2) * BLOCKS_PER_THREAD ||
      sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return 1;
  int64_t wanted = scanner->threads ? scanner->threads : CPU_COUNT(&allowed);
  return (int)MIN(MIN(wanted, THREAD_LIMIT),
                  MIN(blocks / BLOCKS_PER_THREAD, BUFFER_BUDGET / block_bytes));
}

bool scan_run(struct target *target, const struct order *order, const struct scanner *scanner) {
  const struct tensor *first = order->inputs[0], *second = order->inputs[1];
  /* If the second is stored in another order, larger blocks keep its runs long. */
  int64_t block_bytes = second && !tensor_is_row_major(second) ? CROSSED_BLOCK_BYTES : BLOCK_BYTES;
  int element_bytes = blocks_dtype(first)->size + (second ? blocks_dtype(second)->size : 0);
  struct arena arena = {.out_of_memory = target->arena.out_of_memory};
  struct round round = {order, scanner, partition_create(first, block_bytes / element_bytes),
                        .result_size =
                            (scanner->result_size / BLOCK_ALIGNMENT + 1) * BLOCK_ALIGNMENT};
  int64_t blocks = round.partition.count;
  int64_t per_round =
      MIN(MIN(blocks, ROUND_BLOCKS), MAX(ROUND_BYTES / (int64_t)round.result_size, 1));
  int count = thread_count(target, scanner, blocks, block_bytes);
  round.results = arena_alloc(&arena, (size_t)per_round, round.result_size);
  struct worker *workers = ARENA_NEW(&arena, struct worker, (size_t)count);
  for (struct worker *worker = workers; worker < workers + count; worker++) {
    worker->round = &round;
    worker->target = target;
    for (int i = 0; i < INPUT_LIMIT && order->inputs[i]; i++)
      worker->buffers[i] = blocks_buffer(&arena, &round.partition, order->inputs[i]);
  }
  for (; round.first < blocks && target_ok(target); round.first = round.end) {
    round.end = round.first + MIN(per_round, blocks - round.first);
    atomic_store(&round.next, round.first);
    run_round(target, workers, count);
    for (int64_t i = 0; scanner->merge && target_ok(target) && i < round.end - round.first; i++)
      scanner->merge(scanner->context, round.results + (size_t)i * round.result_size);
  }
  arena_clear(&arena);
  return target_ok(target);
}
