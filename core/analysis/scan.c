#include "analysis/scan.h"

#include "base/numbers.h"
#include "base/workers.h"
#include "tensor/blocks.h"

#include <string.h>

/* A block stays in a core's own cache between being read and being looked at. If a second input is
 * stored in another order, larger blocks keep its runs long. */
enum { BLOCK_BYTES = 256 << 10, CROSSED_BLOCK_BYTES = 4 << 20 };

/* Results of blocks are merged after each round of so many, which bounds their memory. */
enum { ROUND_BLOCK_LIMIT = 4096 };

/* For the block buffers of all workers together. */
enum { BUFFER_BUDGET = 32 << 20 };

struct scan {
  const struct order *order;
  const struct scanner *scanner;
  struct partition partition;
  void *buffers[WORKER_LIMIT][INPUT_LIMIT];
  int64_t round_first; /* the number of this round's first block */
  char *results;       /* one for each block of the round, or for each worker */
  size_t result_stride;
};

struct chunk chunk_part(const struct chunk *chunk, size_t first, size_t count) {
  struct chunk part = *chunk;
  for (int i = 0; i < INPUT_LIMIT && chunk->dtypes[i]; i++)
    part.bytes[i] = (const char *)chunk->bytes[i] + first * (size_t)chunk->dtypes[i]->size;
  part.first += (int64_t)first;
  part.count = count;
  return part;
}

const void *chunk_keyed_bytes(const struct chunk *chunk, double room[CHUNK_LIMIT]) {
  if (chunk->dtypes[0]->kind != NUMBER_COMPLEX)
    return chunk->bytes[0];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, room);
  return room;
}

static void *result_at(const struct scan *scan, int64_t place) {
  return scan->results + (size_t)place * scan->result_stride;
}

static void scan_block(struct request *request, void *context, int worker, int64_t number) {
  const struct scan *scan = context;
  const struct scanner *scanner = scan->scanner;
  struct tensor *const *inputs = scan->order->inputs;
  struct block block;
  partition_block(&scan->partition, number, &block);
  struct chunk whole = {
      .walk = &scan->order->stored, .first = block.first, .count = (size_t)block.count};
  for (int i = 0; i < INPUT_LIMIT && inputs[i]; i++) {
    whole.dtypes[i] = blocks_dtype(inputs[i]);
    whole.bytes[i] = scan->buffers[worker][i];
    if (!blocks_read(request, inputs[i], &block, scan->buffers[worker][i]))
      return;
  }
  void *result = result_at(scan, scanner->needs_order ? number - scan->round_first : worker);
  if (scanner->needs_order)
    memset(result, 0, scan->result_stride);
  for (size_t done = 0; done < whole.count; done += CHUNK_LIMIT) {
    struct chunk chunk = chunk_part(&whole, done, MIN(whole.count - done, CHUNK_LIMIT));
    scanner->visit(scanner->context, &chunk, result);
  }
}

static void run_round(struct request *request, struct scan *scan, int worker_count, int64_t end) {
  const struct scanner *scanner = scan->scanner;
  struct job job = {
      .work = scanner->work,
      .total = scan->partition.count,
      .run = scan_block,
      .context = scan,
  };
  workers_run(request, &job, worker_count, scan->round_first, end);
  int64_t result_count = scanner->needs_order ? end - scan->round_first : worker_count;
  for (int64_t place = 0; place < result_count && scanner->merge && request_ok(request); place++)
    scanner->merge(scanner->context, result_at(scan, place));
  scan->round_first = end;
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
      /* Padded, so that none is empty and no two share a line of the processor's cache. */
      .result_stride = (scanner->result_size / BLOCK_ALIGNMENT + 2) * BLOCK_ALIGNMENT,
  };
  int64_t block_count = scan.partition.count;
  int64_t blocks_per_round =
      scanner->needs_order ? MIN(block_count, ROUND_BLOCK_LIMIT) : block_count;
  bool is_direct = tensor_is_direct(first) && (!second || tensor_is_direct(second));
  int useful_workers = is_direct ? workers_count(scanner->threads, block_count) : 1;
  int worker_count = (int)MIN(useful_workers, BUFFER_BUDGET / block_bytes);

  WITH_SCRATCH(request);
  scan.results =
      arena_alloc(request->arena, (size_t)(scanner->needs_order ? blocks_per_round : worker_count),
                  scan.result_stride);
  for (int worker = 0; worker < worker_count; worker++) {
    for (int i = 0; i < INPUT_LIMIT && order->inputs[i]; i++)
      scan.buffers[worker][i] = blocks_buffer(request->arena, &scan.partition, order->inputs[i]);
    if (scanner->start)
      scanner->start(scanner->context, request->arena, result_at(&scan, worker));
  }
  while (scan.round_first < block_count && request_ok(request))
    run_round(request, &scan, worker_count,
              scan.round_first + MIN(blocks_per_round, block_count - scan.round_first));
  return request_ok(request);
}
