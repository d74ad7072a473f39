#include "analysis/find.h"

#include "analysis/scan.h"
#include "base/numbers.h"
#include "tensor/blocks.h"
#include "tensor/encode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The matches with the least positions so far, in order. */
struct earliest {
  int64_t count, kept;
  struct match matches[];
};

struct pass {
  struct test test;
  int64_t limit;
  struct earliest *total;
};

static void keep(struct earliest *earliest, int64_t limit, struct match match) {
  int64_t at = earliest->kept;
  while (at > 0 && earliest->matches[at - 1].location.position > match.location.position)
    at--;
  if (at == limit)
    return;
  earliest->kept = MIN(earliest->kept + 1, limit);
  memmove(earliest->matches + at + 1, earliest->matches + at,
          (size_t)(earliest->kept - 1 - at) * sizeof match);
  earliest->matches[at] = match;
}

#define MARK_EACH(condition)                                                                       \
  for (size_t i = 0; i < count; i++) {                                                             \
    double value = values[i];                                                                      \
    found += marks[i] = (condition);                                                               \
  }                                                                                                \
  return found

static size_t mark(enum test_kind kind, double bound, const double *values, size_t count,
                   bool *marks) {
  size_t found = 0;
  switch (kind) {
  case TEST_NAN:
    MARK_EACH(isnan(value));
  case TEST_INF:
    MARK_EACH(fabs(value) == INFINITY);
  case TEST_NONFINITE:
    MARK_EACH(!isfinite(value));
  case TEST_EQUAL:
    MARK_EACH(value == bound);
  case TEST_UNEQUAL:
    MARK_EACH(value != bound);
  case TEST_AT_MOST:
    MARK_EACH(value <= bound);
  case TEST_AT_LEAST:
    MARK_EACH(value >= bound);
  case TEST_BELOW:
    MARK_EACH(value < bound);
  default:
    MARK_EACH(value > bound);
  }
}

static union number element_of(const struct chunk *chunk, size_t i) {
  return dtype_decode(chunk->dtypes[0],
                      (const char *)chunk->bytes[0] + i * (size_t)chunk->dtypes[0]->size);
}

static void visit(void *context, const struct chunk *chunk, void *result) {
  const struct pass *pass = context;
  struct earliest *earliest = result;
  double values[CHUNK_LIMIT], bound = (double)pass->test.bound;
  bool marks[CHUNK_LIMIT];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, values);
  if (number_is_integer(chunk->dtypes[0]->kind) && fabs(bound) >= 0x1p53) { /* doubles would tie */
    for (size_t i = 0; i < chunk->count; i++)
      values[i] =
          (double)(number_real(chunk->dtypes[0]->kind, element_of(chunk, i)) - pass->test.bound);
    bound = 0;
  }
  size_t found = mark(pass->test.kind, bound, values, chunk->count, marks);
  earliest->count += (int64_t)found;
  if (found == 0 || pass->limit == 0)
    return;
  int64_t positions[CHUNK_LIMIT];
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  for (size_t i = 0; i < chunk->count; i++)
    if (marks[i] && (earliest->kept < pass->limit ||
                     positions[i] < earliest->matches[pass->limit - 1].location.position))
      keep(earliest, pass->limit, (struct match){{0, positions[i]}, element_of(chunk, i)});
}

static void merge(void *context, const void *result) {
  const struct pass *pass = context;
  const struct earliest *more = result;
  pass->total->count += more->count;
  for (int64_t i = 0; i < more->kept; i++)
    keep(pass->total, pass->limit, more->matches[i]);
}

/* Each match recurs along the repeated dimensions. Repeat R of match M has (M + 1) * (R + 1) - 1
 * others before it at least, which leaves few to try. */
static void add_repeats(struct target *target, const struct order *order, struct earliest *earliest,
                        int64_t limit) {
  int64_t count = MIN(order->repeats, limit), originals = earliest->kept;
  int64_t *offsets = ARENA_NEW(&target->arena, int64_t, (size_t)count);
  struct match *matches = memcpy(ARENA_NEW(&target->arena, struct match, (size_t)originals),
                                 earliest->matches, (size_t)originals * sizeof *matches);
  walk_positions(&order->repeated, 0, count, offsets);
  for (int64_t m = 0; m < originals; m++)
    for (int64_t r = 1; r < count && (m + 1) * (r + 1) <= limit; r++)
      keep(earliest, limit,
           (struct match){{0, matches[m].location.position + offsets[r]}, matches[m].value});
  earliest->count *= order->repeats;
}

/* As in PyTorch, `== 0.1` finds a float32's nearest to 0.1. A bound that would overflow stays. */
static long double round_bound(const struct dtype *dtype, long double bound) {
  char bytes[sizeof(double)];
  if (dtype->kind != NUMBER_REAL || dtype->size == 1)
    return bound;
  dtype_encode(dtype, (struct typed_number){NUMBER_REAL, {.real = (double)bound}}, bytes);
  double rounded = dtype_decode(dtype, bytes).real;
  return isfinite(rounded) ? rounded : bound;
}

bool find_run(struct target *target, const struct tensor *tensor, struct test test, int64_t limit,
              int threads, struct findings *findings) {
  size_t result_size = sizeof(struct earliest) + (size_t)limit * sizeof(struct match);
  struct earliest *total = arena_alloc(&target->arena, 1, result_size);
  *findings = (struct findings){.matches = ARENA_NEW(&target->arena, struct match, (size_t)limit)};
  for (int64_t number = 0; pieces_require(target, tensor) && number < pieces_count(tensor);
       number++) {
    const struct tensor *piece = pieces_get(target, tensor, number);
    const struct order *order = order_create(target, piece, NULL, false);
    struct pass pass = {
        {test.kind, round_bound(blocks_dtype(piece), test.bound)}, limit - findings->shown, total};
    total->count = total->kept = 0;
    scan_run(target, order,
             &(struct scanner){"searching", threads, result_size, visit, merge, &pass});
    add_repeats(target, order, total, pass.limit);
    findings->count += total->count;
    findings->kind = tensor_number_kind(piece);
    for (int64_t i = 0; i < total->kept; i++)
      findings->matches[findings->shown++] =
          (struct match){{number, total->matches[i].location.position}, total->matches[i].value};
  }
  return target_ok(target);
}
