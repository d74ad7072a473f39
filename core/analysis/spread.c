#include "analysis/spread.h"

#include "analysis/decoder.h"
#include "analysis/diff.h"
#include "analysis/keys.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "tensor/blocks.h"

#include <math.h>
#include <string.h>

/* A block and its bounds stay in a core's cache. Larger blocks keep the runs of other strides long.
 */
enum { BLOCK_BYTES = 64 << 10, STRIDED_BLOCK_BYTES = 4 << 20, DECODED_AT_ONCE = 1024 };

/* For one block of each worker, all together. */
enum { BYTE_BUDGET = 8 << 20 };

struct spread_worker {
  void *first, *other;
  /* The least and the greatest number at each position of a block, or of each part of a complex
   * one. They are keys until the block has been read from every tensor, and then elements. */
  struct key_folds bounds;
  struct digest *marks;
  bool any_differ;
  long double largest;
  int64_t largest_at;
  struct error failure;
  size_t unread;
};

struct measuring {
  const struct tensor *const *tensors;
  size_t count;
  const struct dtype *dtype;
  struct key_space keys; /* these three are of a complex number's parts */
  struct key_folding folding;
  struct decoder decoder;
  size_t parts; /* of each element */
  struct partition partition;
  struct spread_worker *workers;
};

/* ---- Widths */

static void offer(struct spread_worker *worker, long double width, int64_t position) {
  if (!worker->any_differ || diff_outranks(width, position, worker->largest, worker->largest_at)) {
    worker->largest = width;
    worker->largest_at = position;
  }
  worker->any_differ = true;
}

/* Two equal infinities are no distance apart. */
static long double gap_between(long double low, long double high) {
  return high > low ? high - low : 0;
}

/* For one element, whose bounds are still keys. */
static long double exact_width(const struct measuring *measuring, struct key_folds bounds,
                               size_t element) {
  const struct key_space *keys = &measuring->keys;
  bool has_nan = false;
  bool has_numbers = true;
  double gaps[2] = {0};
  for (size_t part = 0; part < measuring->parts; part++) {
    struct key_fold fold = keys->kernels->join(bounds, element * measuring->parts + part, 1);
    if (number_is_integer(keys->dtype->kind))
      return keys_value(keys, fold.high) - keys_value(keys, fold.low);
    has_nan |= fold.marks != 0;
    has_numbers &= fold.low <= fold.high;
    gaps[part] = (double)gap_between(keys_value(keys, fold.low), keys_value(keys, fold.high));
  }
  if (!has_numbers)
    return 0;
  return has_nan ? NAN : hypot(gaps[0], gaps[1]);
}

static void offer_exact_widths(const struct measuring *measuring, struct spread_worker *worker,
                               const struct block *block) {
  for (int64_t i = 0; i < block->count; i++) {
    long double width = exact_width(measuring, worker->bounds, (size_t)i);
    if (width != 0)
      offer(worker, width, block->first + i);
  }
}

/* The distance between two integers is that between their keys. */
static void offer_widest_word(struct spread_worker *worker, const struct block *block) {
  const uint64_t *lows = worker->bounds.lows;
  const uint64_t *highs = worker->bounds.highs;
  int64_t at = 0;
  uint64_t widest = 0;
  for (int64_t i = 0; i < block->count; i++) {
    if (highs[i] - lows[i] > widest) {
      widest = highs[i] - lows[i];
      at = i;
    }
  }
  if (widest > 0)
    offer(worker, (long double)widest, block->first + at);
}

/* Where every tensor has a NaN there are no bounds, so equal ones are put in their place. */
static void offer_widest_real(const struct measuring *measuring, struct spread_worker *worker,
                              const struct block *block) {
  const struct key_space *keys = &measuring->keys;
  size_t size = (size_t)keys->dtype->size;
  size_t count = (size_t)block->count;
  char *lows = worker->bounds.lows;
  char *highs = worker->bounds.highs;
  const char *marks = worker->bounds.marks;
  for (const char *mark = memchr(marks, MARK_NAN, count * size); mark;
       mark = memchr(mark + 1, MARK_NAN, count * size - (size_t)(mark + 1 - marks))) {
    size_t i = (size_t)(mark - marks) / size;
    if (isnan(exact_width(measuring, worker->bounds, i))) {
      offer(worker, NAN, block->first + (int64_t)i);
      return;
    }
    memset(lows + i * size, 0, size);
    memset(highs + i * size, 0, size);
  }
  keys->kernels->decode(keys->coding, lows, count);
  keys->kernels->decode(keys->coding, highs, count);
  for (size_t done = 0; done < count; done += DECODED_AT_ONCE) {
    double low[DECODED_AT_ONCE];
    double high[DECODED_AT_ONCE];
    size_t some = MIN(count - done, DECODED_AT_ONCE);
    decoder_run(&measuring->decoder, lows + done * size, some, low);
    decoder_run(&measuring->decoder, highs + done * size, some, high);
    double widest =
        measuring->decoder.kernels->reals->compare(low, high, some, (struct tolerance){0}).largest;
    int64_t position = block->first + (int64_t)done;
    if (widest == 0 || !diff_outranks(widest, position, worker->largest, worker->largest_at))
      continue;
    int64_t i = 0;
    while (high[i] - low[i] != widest)
      i++;
    offer(worker, widest, position + i);
  }
}

static void offer_widest(const struct measuring *measuring, struct spread_worker *worker,
                         const struct block *block) {
  const struct dtype *dtype = measuring->dtype;
  if (dtype->kind == NUMBER_COMPLEX)
    offer_exact_widths(measuring, worker, block);
  else if (number_is_integer(dtype->kind) && dtype->size == sizeof(int64_t))
    offer_widest_word(worker, block);
  else
    offer_widest_real(measuring, worker, block);
}

/* ---- Blocks */

static bool read_block(struct request *request, const struct measuring *measuring,
                       struct spread_worker *worker, size_t place, const struct block *block) {
  struct attempt attempt = attempt_begin(request);
  blocks_read(request, measuring->tensors[place], block, place ? worker->other : worker->first);
  worker->unread = place;
  return attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &worker->failure);
}

/* Values can be equal though their bits are not, as 0 and -0 are. */
static int64_t first_other_bits(const struct spread_worker *worker, size_t element_size) {
  size_t same = 0;
  while (((const char *)worker->first)[same] == ((const char *)worker->other)[same])
    same++;
  return (int64_t)(same / element_size);
}

/* A block that equals the first tensor's adds nothing to a mark, so sound ranks need no digests. */
static void compare_block(struct request *request, void *context, int number, int64_t task) {
  const struct measuring *measuring = context;
  const struct dtype *dtype = measuring->dtype;
  struct spread_worker *worker = &measuring->workers[number];
  struct block block;
  partition_block(&measuring->partition, task, &block);
  const struct key_kernels *kernels = measuring->keys.kernels;
  size_t count = (size_t)block.count * measuring->parts;
  size_t size = (size_t)block.count * (size_t)dtype->size;
  bool any_differ = false;
  for (size_t place = 0; place < measuring->count; place++) {
    if (worker->failure.kind != ERROR_NONE ||
        !read_block(request, measuring, worker, place, &block))
      return;
    if (place == 0 || memcmp(worker->first, worker->other, size) == 0)
      continue;
    digest_add(&worker->marks[place], digest_of(worker->other, size, (uint64_t)task));
    offer(worker, 0, block.first + first_other_bits(worker, (size_t)dtype->size));
    if (!any_differ) {
      kernels->clear(worker->bounds, 0, count);
      kernels->fold(worker->bounds, 0, count, worker->first, &measuring->folding);
      any_differ = true;
    }
    kernels->fold(worker->bounds, 0, count, worker->other, &measuring->folding);
  }
  if (any_differ)
    offer_widest(measuring, worker, &block);
}

static void prepare_worker(struct arena *arena, const struct measuring *measuring,
                           struct spread_worker *worker) {
  size_t most = (size_t)measuring->partition.largest;
  worker->first = blocks_buffer(arena, &measuring->partition, measuring->tensors[0]);
  worker->other = blocks_buffer(arena, &measuring->partition, measuring->tensors[0]);
  worker->marks = ARENA_NEW(arena, struct digest, measuring->count);
  worker->bounds = keys_create_folds(&measuring->keys, arena, most * measuring->parts);
}

static void join_workers(struct request *request, const struct measuring *measuring, int count,
                         struct spread *spread) {
  struct spread_worker all = {0};
  for (const struct spread_worker *each = measuring->workers; each < measuring->workers + count;
       each++) {
    if (each->failure.kind != ERROR_NONE) {
      spread->why_unread = reason_of_failure(request, &each->failure);
      spread->unread = each->unread;
    }
    if (each->any_differ)
      offer(&all, each->largest, each->largest_at);
    for (size_t place = 0; place < measuring->count; place++)
      digest_add(&spread->marks[place], each->marks[place]);
  }
  spread->any_differ = all.any_differ;
  spread->largest = all.largest;
  spread->largest_at = all.largest_at;
}

bool spread_measure(struct request *request, const struct tensor *const *tensors, size_t count,
                    struct scan_means means, struct spread *spread) {
  *spread = (struct spread){.marks = ARENA_NEW(request->arena, struct digest, count)};
  int64_t block_bytes = BLOCK_BYTES;
  bool is_direct = true;
  for (size_t i = 0; i < count; i++) {
    if (!tensor_is_row_major(tensors[i]))
      block_bytes = STRIDED_BLOCK_BYTES;
    is_direct &= tensor_is_direct(tensors[i]);
  }
  const struct dtype *dtype = blocks_dtype(tensors[0]);
  struct measuring measuring = {.tensors = tensors,
                                .count = count,
                                .dtype = dtype,
                                .keys = keys_of(dtype_of_parts(dtype), kernels_chosen(means)),
                                .parts = dtype->kind == NUMBER_COMPLEX ? 2 : 1,
                                .partition =
                                    partition_create(tensors[0], block_bytes / dtype->size)};
  measuring.folding = (struct key_folding){.coding = measuring.keys.coding,
                                           .nans = measuring.keys.nans,
                                           .set_aside = measuring.keys.nans};
  decoder_init(&measuring.decoder, measuring.keys.dtype, kernels_chosen(means));
  struct job job = {.work = "comparing",
                    .total = measuring.partition.count,
                    .run = compare_block,
                    .context = &measuring};
  int workers =
      is_direct ? (int)MIN(workers_count(means.threads, job.total), BYTE_BUDGET / block_bytes) : 1;
  measuring.workers = ARENA_NEW(request->arena, struct spread_worker, (size_t)workers);
  for (int i = 0; i < workers; i++)
    prepare_worker(request->arena, &measuring, &measuring.workers[i]);
  workers_run(request, &job, workers, 0, job.total);
  join_workers(request, &measuring, workers, spread);
  return request_ok(request);
}
