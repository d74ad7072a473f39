#include "tensor/batch.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "tensor/blocks.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A stretch is long enough that a transposed matrix is still read in long runs. Elements that lie
 * in a row are read in pieces that stay in the processor's cache. Digests depend on the first. */
enum { STRETCH_BYTES = 16 << 20, PIECE_BYTES = 256 << 10 };

/* More would only wait for the memory or the disk, each with a buffer of its own. */
enum { USEFUL_WORKERS = 8 };

struct reading {
  const struct batch *batch;
  struct partition *partitions;
  int64_t *first_tasks; /* of each tensor, and then the number of all tasks */
  atomic_bool *has_failed;
  char **failures; /* from malloc, since any worker may make one */
  void *buffers[USEFUL_WORKERS];
};

int64_t batch_bytes_of(const struct tensor *tensor) {
  return saturating_product(tensor_count(tensor), blocks_dtype(tensor)->size);
}

static bool lies_in_a_row(const struct tensor *tensor) {
  return tensor_is_row_major(tensor) && !tensor->quantization && !tensor->negative &&
         !tensor->conjugate && !tensor->byte_swapped && !tensor->all_zeros;
}

static size_t tensor_of_task(const struct reading *reading, int64_t task) {
  size_t low = 0;
  size_t high = reading->batch->count;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    if (reading->first_tasks[middle] <= task)
      low = middle;
    else
      high = middle;
  }
  return low;
}

/* Returns false if the piece could not be read. */
static bool read_piece(struct request *request, const struct reading *reading,
                       const struct block *block, const struct piece *piece) {
  const struct tensor *tensor = reading->batch->tensors[piece->tensor];
  void *buffer = reading->buffers[piece->worker];
  struct attempt attempt = attempt_begin(request);
  if (lies_in_a_row(tensor))
    space_read(tensor->space, request, READ_DATA,
               tensor_first_address(tensor) + (uint64_t)piece->offset, buffer, piece->size);
  else
    blocks_read(request, tensor, block, buffer);
  struct error failure;
  if (attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure))
    return true;
  if (failure.kind == ERROR_NONE || atomic_exchange(&reading->has_failed[piece->tensor], true))
    return false;
  reading->failures[piece->tensor] = strdup(reason_of_failure(request, &failure));
  return false;
}

static void read_stretch(struct request *request, void *context, int worker, int64_t task) {
  const struct reading *reading = context;
  const struct batch *batch = reading->batch;
  struct piece piece = {.tensor = tensor_of_task(reading, task),
                        .worker = worker,
                        .starts_stretch = true,
                        .bytes = reading->buffers[worker]};
  const struct tensor *tensor = batch->tensors[piece.tensor];
  piece.stretch = task - reading->first_tasks[piece.tensor];
  struct block block;
  partition_block(&reading->partitions[piece.tensor], piece.stretch, &block);
  piece.offset = block.first * blocks_dtype(tensor)->size;
  int64_t end = piece.offset + block.count * blocks_dtype(tensor)->size;
  int64_t most = lies_in_a_row(tensor) ? PIECE_BYTES : STRETCH_BYTES;
  double done = (double)task / (double)reading->first_tasks[batch->count];
  for (; piece.offset < end && !reading->has_failed[piece.tensor]; piece.offset += most) {
    piece.size = (size_t)MIN(end - piece.offset, most);
    piece.ends_stretch = end - piece.offset <= most;
    if (!request_keep_going(request, batch->work, done) ||
        !read_piece(request, reading, &block, &piece))
      return;
    batch->take(request, batch->context, &piece);
    piece.starts_stretch = false;
  }
}

static void read_all(struct request *request, struct reading *reading) {
  WITH_SCRATCH(request);
  const struct batch *batch = reading->batch;
  reading->partitions = ARENA_NEW(request->arena, struct partition, batch->count);
  reading->first_tasks = ARENA_NEW(request->arena, int64_t, batch->count + 1);
  size_t buffer_bytes = PIECE_BYTES;
  bool is_direct = true;
  for (size_t i = 0; i < batch->count; i++) {
    const struct tensor *tensor = batch->tensors[i];
    int size = blocks_dtype(tensor)->size;
    reading->partitions[i] = partition_create(tensor, STRETCH_BYTES / size);
    reading->first_tasks[i + 1] = reading->first_tasks[i];
    if (!checked_add_product(&reading->first_tasks[i + 1], reading->partitions[i].count, 1) ||
        batch_bytes_of(tensor) == INT64_MAX) {
      error_set(&request->error, ERROR_REFUSED, "there are more bytes than can be counted");
      return;
    }
    if (!lies_in_a_row(tensor))
      buffer_bytes = MAX(buffer_bytes, (size_t)(reading->partitions[i].largest * size));
    is_direct &= tensor_count(tensor) == 0 || tensor_is_direct(tensor);
  }
  struct job job = {.work = batch->work,
                    .total = reading->first_tasks[batch->count],
                    .run = read_stretch,
                    .context = reading};
  int workers = is_direct ? MIN(workers_count(batch->threads, job.total), USEFUL_WORKERS) : 1;
  for (int i = 0; i < workers; i++)
    reading->buffers[i] = arena_alloc(request->arena, buffer_bytes, 1);
  workers_run(request, &job, workers, 0, job.total);
}

const char *const *batch_read(struct request *request, const struct batch *batch) {
  struct reading reading = {.batch = batch,
                            .has_failed = ARENA_NEW(request->arena, atomic_bool, batch->count),
                            .failures = ARENA_NEW(request->arena, char *, batch->count)};
  read_all(request, &reading);
  const char **reasons = ARENA_NEW(request->arena, const char *, batch->count);
  for (size_t i = 0; i < batch->count; i++) {
    if (reading.has_failed[i])
      reasons[i] = arena_format(request->arena, "%s",
                                reading.failures[i] ? reading.failures[i] : "it cannot be read");
    free(reading.failures[i]);
  }
  return reasons;
}
