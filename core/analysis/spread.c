#include "analysis/spread.h"

#include "analysis/diff.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "tensor/blocks.h"

#include <math.h>
#include <string.h>

/* A block and its bounds stay in a core's cache. Larger blocks keep the runs of other strides long.
 */
enum { BLOCK_ELEMENTS = 1 << 15, STRIDED_BLOCK_ELEMENTS = 1 << 20, DECODED_AT_ONCE = 4096 };

/* A loop of this fixed length becomes vector instructions. The bounds are padded to suit. */
enum { LANES = 8 };

/* For the blocks of all workers together. */
enum { ELEMENT_BUDGET = 2 << 20 };

/* The least and the greatest value at each position of a block. A NaN never becomes either. */
struct bounds {
  union number *lows, *highs; /* for the dtypes that a double does not hold */
  double *real_lows, *real_highs;
  bool *has_nan, *has_number;
  bool has_any_nan; /* may be set though none has */
};

struct spread_worker {
  void *first, *other;
  struct bounds bounds;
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
  struct partition partition;
  struct spread_worker *workers;
};

static bool needs_exact(const struct dtype *dtype) {
  return dtype->kind == NUMBER_COMPLEX ||
         (number_is_integer(dtype->kind) && dtype->size == sizeof(int64_t));
}

/* ---- Bounds */

static size_t whole_lanes(size_t count) {
  return count + padding_to_multiple(count, LANES);
}

static void start_bounds(struct bounds *bounds, const struct dtype *dtype, size_t count) {
  memset(bounds->has_nan, false, count);
  memset(bounds->has_number, false, count);
  bounds->has_any_nan = false;
  if (needs_exact(dtype))
    return;
  for (size_t i = 0; i < whole_lanes(count); i += LANES) {
    for (size_t lane = 0; lane < LANES; lane++) {
      bounds->real_lows[i + lane] = INFINITY;
      bounds->real_highs[i + lane] = -INFINITY;
    }
  }
}

/* Returns false if there is surely no NaN among the values. */
static bool widen_lanes(double *restrict lows, double *restrict highs,
                        const double *restrict values, size_t count) {
  double sums[LANES] = {0};
  for (size_t i = 0; i < count; i += LANES) {
    for (size_t lane = 0; lane < LANES; lane++) {
      double value = values[i + lane];
      lows[i + lane] = value < lows[i + lane] ? value : lows[i + lane];
      highs[i + lane] = value > highs[i + lane] ? value : highs[i + lane];
      sums[lane] += value;
    }
  }
  bool may_have_nan = false;
  for (size_t lane = 0; lane < LANES; lane++)
    may_have_nan |= isnan(sums[lane]);
  return may_have_nan;
}

static void widen_reals(struct bounds *bounds, const struct dtype *dtype, const char *bytes,
                        size_t count) {
  double values[DECODED_AT_ONCE];
  for (size_t done = 0; done < count; done += DECODED_AT_ONCE) {
    size_t some = MIN(count - done, DECODED_AT_ONCE);
    dtype_decode_reals(dtype, bytes + done * (size_t)dtype->size, some, values);
    memset(values + some, 0, (whole_lanes(some) - some) * sizeof *values);
    if (!widen_lanes(bounds->real_lows + done, bounds->real_highs + done, values, some))
      continue;
    bounds->has_any_nan = true;
    for (size_t i = 0; i < some; i++)
      bounds->has_nan[done + i] |= isnan(values[i]);
  }
}

static void widen_one(union number *low, union number *high, enum number_kind kind,
                      union number value) {
  if (kind == NUMBER_COMPLEX) {
    *low = (union number){.real = MIN(low->real, value.real), .imag = MIN(low->imag, value.imag)};
    *high =
        (union number){.real = MAX(high->real, value.real), .imag = MAX(high->imag, value.imag)};
    return;
  }
  if (number_real(kind, value) < number_real(kind, *low))
    *low = value;
  if (number_real(kind, value) > number_real(kind, *high))
    *high = value;
}

static void widen_exactly(const struct bounds *bounds, const struct dtype *dtype, const char *bytes,
                          size_t count) {
  for (size_t i = 0; i < count; i++) {
    union number value = dtype_decode(dtype, bytes + i * (size_t)dtype->size);
    if (dtype->kind == NUMBER_COMPLEX && (isnan(value.real) || isnan(value.imag))) {
      bounds->has_nan[i] = true;
    } else if (bounds->has_number[i]) {
      widen_one(&bounds->lows[i], &bounds->highs[i], dtype->kind, value);
    } else {
      bounds->has_number[i] = true;
      bounds->lows[i] = bounds->highs[i] = value;
    }
  }
}

static void widen(struct bounds *bounds, const struct dtype *dtype, const void *bytes,
                  size_t count) {
  if (needs_exact(dtype))
    widen_exactly(bounds, dtype, bytes, count);
  else
    widen_reals(bounds, dtype, bytes, count);
}

/* Two equal infinities are no distance apart. */
static double gap_between(double low, double high) {
  return high > low ? high - low : 0;
}

static long double exact_width(const struct bounds *bounds, enum number_kind kind, size_t i) {
  union number low = bounds->lows[i];
  union number high = bounds->highs[i];
  if (!bounds->has_number[i])
    return 0;
  if (bounds->has_nan[i])
    return NAN;
  if (kind == NUMBER_COMPLEX)
    return hypot(gap_between(low.real, high.real), gap_between(low.imag, high.imag));
  return number_real(kind, high) - number_real(kind, low);
}

static void offer(struct spread_worker *worker, long double width, int64_t position) {
  if (!worker->any_differ || diff_outranks(width, position, worker->largest, worker->largest_at)) {
    worker->largest = width;
    worker->largest_at = position;
  }
  worker->any_differ = true;
}

/* Equal infinities give a NaN here, which is never the greater. */
static double greatest_width(const double *restrict lows, const double *restrict highs,
                             size_t count) {
  double widest[LANES] = {0};
  for (size_t i = 0; i < count; i += LANES) {
    for (size_t lane = 0; lane < LANES; lane++) {
      double width = highs[i + lane] - lows[i + lane];
      widest[lane] = width > widest[lane] ? width : widest[lane];
    }
  }
  for (size_t lane = 1; lane < LANES; lane++)
    widest[0] = MAX(widest[0], widest[lane]);
  return widest[0];
}

static void offer_widest_real(struct spread_worker *worker, const struct block *block) {
  const struct bounds *bounds = &worker->bounds;
  for (int64_t i = 0; bounds->has_any_nan && i < block->count; i++) {
    if (bounds->has_nan[i] && bounds->real_lows[i] <= bounds->real_highs[i]) {
      offer(worker, NAN, block->first + i);
      return;
    }
  }
  double widest = greatest_width(bounds->real_lows, bounds->real_highs, (size_t)block->count);
  if (widest == 0 || !(widest >= worker->largest))
    return;
  int64_t i = 0;
  while (bounds->real_highs[i] - bounds->real_lows[i] != widest)
    i++;
  offer(worker, widest, block->first + i);
}

static void offer_widest(struct spread_worker *worker, const struct dtype *dtype,
                         const struct block *block) {
  if (!needs_exact(dtype)) {
    offer_widest_real(worker, block);
    return;
  }
  for (int64_t i = 0; i < block->count; i++) {
    long double width = exact_width(&worker->bounds, dtype->kind, (size_t)i);
    if (width != 0)
      offer(worker, width, block->first + i);
  }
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
  size_t count = (size_t)block.count;
  size_t size = count * (size_t)dtype->size;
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
      start_bounds(&worker->bounds, dtype, count);
      widen(&worker->bounds, dtype, worker->first, count);
      any_differ = true;
    }
    widen(&worker->bounds, dtype, worker->other, count);
  }
  if (any_differ)
    offer_widest(worker, dtype, &block);
}

static void prepare_worker(struct arena *arena, const struct measuring *measuring,
                           struct spread_worker *worker) {
  size_t most = (size_t)measuring->partition.largest;
  worker->first = blocks_buffer(arena, &measuring->partition, measuring->tensors[0]);
  worker->other = blocks_buffer(arena, &measuring->partition, measuring->tensors[0]);
  worker->marks = ARENA_NEW(arena, struct digest, measuring->count);
  struct bounds *bounds = &worker->bounds;
  bounds->has_nan = ARENA_NEW(arena, bool, most);
  bounds->has_number = ARENA_NEW(arena, bool, most);
  if (needs_exact(measuring->dtype)) {
    bounds->lows = ARENA_NEW(arena, union number, most);
    bounds->highs = ARENA_NEW(arena, union number, most);
  } else {
    bounds->real_lows = ARENA_NEW(arena, double, whole_lanes(most));
    bounds->real_highs = ARENA_NEW(arena, double, whole_lanes(most));
  }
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
                    int threads, struct spread *spread) {
  *spread = (struct spread){.marks = ARENA_NEW(request->arena, struct digest, count)};
  int64_t elements = BLOCK_ELEMENTS;
  bool is_direct = true;
  for (size_t i = 0; i < count; i++) {
    if (!tensor_is_row_major(tensors[i]))
      elements = STRIDED_BLOCK_ELEMENTS;
    is_direct &= tensor_is_direct(tensors[i]);
  }
  struct measuring measuring = {.tensors = tensors,
                                .count = count,
                                .dtype = blocks_dtype(tensors[0]),
                                .partition = partition_create(tensors[0], elements)};
  struct job job = {.work = "comparing",
                    .total = measuring.partition.count,
                    .run = compare_block,
                    .context = &measuring};
  int workers =
      is_direct ? (int)MIN(workers_count(threads, job.total), ELEMENT_BUDGET / elements) : 1;
  measuring.workers = ARENA_NEW(request->arena, struct spread_worker, (size_t)workers);
  for (int i = 0; i < workers; i++)
    prepare_worker(request->arena, &measuring, &measuring.workers[i]);
  workers_run(request, &job, workers, 0, job.total);
  join_workers(request, &measuring, workers, spread);
  return request_ok(request);
}
