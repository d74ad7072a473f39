#include "analysis/scan.h"

#include "base/numbers.h"
#include "base/workers.h"
#include "tensor/blocks.h"

#include <string.h>

/* A block stays in a core's own cache between being read and being looked at. If a second input is
 * stored in another order, larger blocks keep its runs long. */
enum { BLOCK_BYTES = 256 << 10, CROSSED_BLOCK_BYTES = 4 << 20 };

/* Blocks are scanned in rounds, and results are merged after each, which bounds their memory. */
enum { ROUND_BLOCK_LIMIT = 4096, ROUND_RESULT_BYTES = 8 << 20 };

/* For the block buffers of all workers together. */
enum { BUFFER_BUDGET = 32 << 20 };

struct scan {
  const struct order *order;
  const struct scanner *scanner;
  struct partition partition;
  void *buffers[WORKER_LIMIT][INPUT_LIMIT];
  int64_t round_first; /* the number of this round's first block */
  char *results;       /* one for each block of the round */
  size_t result_stride;
};

static void *result_of(const struct scan *scan, int64_t block_number) {
  return scan->results + (size_t)(block_number - scan->round_first) * scan->result_stride;
}

static void scan_block(struct request *request, void *context, int worker, int64_t number) {
  const struct scan *scan = context;
  struct tensor *const *inputs = scan->order->inputs;
  struct block block;
  partition_block(&scan->partition, number, &block);
  struct chunk chunk = {.walk = &scan->order->stored};
  for (int i = 0; i < INPUT_LIMIT && inputs[i]; i++) {
    chunk.dtypes[i] = blocks_dtype(inputs[i]);
    if (!blocks_read(request, inputs[i], &block, scan->buffers[worker][i]))
      return;
  }
  void *result = result_of(scan, number);
  memset(result, 0, scan->result_stride);
  for (int64_t done = 0; done < block.count; done += CHUNK_LIMIT) {
    chunk.first = block.first + done;
    chunk.count = (size_t)MIN(block.count - done, CHUNK_LIMIT);
    for (int i = 0; i < INPUT_LIMIT && chunk.dtypes[i]; i++)
      chunk.bytes[i] = (char *)scan->buffers[worker][i] + done * chunk.dtypes[i]->size;
    scan->scanner->visit(scan->scanner->context, &chunk, result);
  }
}

static void run_rounds(struct request *request, struct scan *scan, int worker_count,
                       int64_t blocks_per_round) {
  const struct scanner *scanner = scan->scanner;
  int64_t block_count = scan->partition.count;
  struct job job = {
      .work = scanner->work,
      .total = block_count,
      .run = scan_block,
      .context = scan,
  };
  while (scan->round_first < block_count && request_ok(request)) {
    int64_t end = scan->round_first + MIN(blocks_per_round, block_count - scan->round_first);
    workers_run(request, &job, worker_count, scan->round_first, end);
    if (scanner->merge && request_ok(request))
      for (int64_t number = scan->round_first; number < end; number++)
        scanner->merge(scanner->context, result_of(scan, number));
    scan->round_first = end;
  }
}

bool scan_run(struct request *request, const struct order *order, const struct scanner *scanner) {
  const struct tensor *first = order->inputs[0];
  const struct tensor *second = order->inputs[1];
  int64_t block_bytes = second && !tensor_is_row_major(second) ? CROSSED_BLOCK_BYTES : BLOCK_BYTES;
  int element_bytes = blocks_dtype(first)->size;
  if (second)
    element_bytes += blocks_dtype(second)->size;
  struct scan scan = {
      .order = order,
      .scanner = scanner,
      .partition = partition_create(first, block_bytes / element_bytes),
      /* Padded, so that each result is aligned and none is empty. */
      .result_stride = (scanner->result_size / BLOCK_ALIGNMENT + 1) * BLOCK_ALIGNMENT,
  };
  int64_t block_count = scan.partition.count;
  int64_t results_that_fit = MAX(ROUND_RESULT_BYTES / (int64_t)scan.result_stride, 1);
  int64_t blocks_per_round = MIN(MIN(block_count, ROUND_BLOCK_LIMIT), results_that_fit);
  bool is_direct = tensor_is_direct(first) && (!second || tensor_is_direct(second));
  int useful_workers = is_direct ? workers_count(scanner->threads, block_count) : 1;
  int worker_count = (int)MIN(useful_workers, BUFFER_BUDGET / block_bytes);

  struct arena scratch = {.out_of_memory = request->arena->out_of_memory};
  scan.results = arena_alloc(&scratch, (size_t)blocks_per_round, scan.result_stride);
  for (int worker = 0; worker < worker_count; worker++)
    for (int i = 0; i < INPUT_LIMIT && order->inputs[i]; i++)
      scan.buffers[worker][i] = blocks_buffer(&scratch, &scan.partition, order->inputs[i]);
  run_rounds(request, &scan, worker_count, blocks_per_round);
  arena_clear(&scratch);
  return request_ok(request);
}
