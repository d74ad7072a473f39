#include "analysis/scan.h"

#include "base/numbers.h"
#include "target/workers.h"
#include "tensor/blocks.h"

#include <string.h>

/* A block stays in a core's own cache between being read and being looked at. Results are merged
 * after each round, which bounds their memory. */
enum {
  BLOCK_BYTES = 256 << 10,
  CROSSED_BLOCK_BYTES = 4 << 20,
  ROUND_BLOCKS = 4096,
  ROUND_BYTES = 8 << 20
};
enum { BUFFER_BUDGET = 32 << 20 };

struct round {
  const struct order *order;
  const struct scanner *scanner;
  struct partition partition;
  int64_t first, end;
  void *buffers[WORKER_LIMIT][INPUT_LIMIT];
  char *results;
  size_t result_size;
};

static void scan_block(struct target *target, void *context, int worker, int64_t number) {
  struct round *round = context;
  struct tensor *const *inputs = round->order->inputs;
  struct block block;
  partition_block(&round->partition, number, &block);
  struct chunk chunk = {.walk = &round->order->stored};
  for (int i = 0; i < INPUT_LIMIT && inputs[i]; i++) {
    chunk.dtypes[i] = blocks_dtype(inputs[i]);
    if (!blocks_read(target, inputs[i], &block, round->buffers[worker][i]))
      return;
  }
  void *result = memset(round->results + (size_t)(number - round->first) * round->result_size, 0,
                        round->result_size);
  for (int64_t done = 0; done < block.count; done += CHUNK_LIMIT) {
    chunk.first = block.first + done;
    chunk.count = (size_t)MIN(block.count - done, CHUNK_LIMIT);
    for (int i = 0; i < INPUT_LIMIT && chunk.dtypes[i]; i++)
      chunk.bytes[i] = (char *)round->buffers[worker][i] + done * chunk.dtypes[i]->size;
    round->scanner->visit(round->scanner->context, &chunk, result);
  }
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
  int count =
      (int)MIN(workers_count(target, scanner->threads, blocks), BUFFER_BUDGET / block_bytes);
  round.results = arena_alloc(&arena, (size_t)per_round, round.result_size);
  for (int worker = 0; worker < count; worker++)
    for (int i = 0; i < INPUT_LIMIT && order->inputs[i]; i++)
      round.buffers[worker][i] = blocks_buffer(&arena, &round.partition, order->inputs[i]);
  struct job job = {scanner->work, blocks, scan_block, &round};
  for (; round.first < blocks && target_ok(target); round.first = round.end) {
    round.end = round.first + MIN(per_round, blocks - round.first);
    workers_run(target, &job, count, round.first, round.end);
    for (int64_t i = 0; scanner->merge && target_ok(target) && i < round.end - round.first; i++)
      scanner->merge(scanner->context, round.results + (size_t)i * round.result_size);
  }
  arena_clear(&arena);
  return target_ok(target);
}
