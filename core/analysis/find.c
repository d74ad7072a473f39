#include "analysis/find.h"

#include "analysis/scan.h"
#include "base/numbers.h"
#include "tensor/blocks.h"
#include "tensor/encode.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The matches with the least positions so far, in order. */
struct earliest {
  int64_t count; /* of all matches, kept or not */
  int64_t kept;
  struct match matches[];
};

struct find_pass {
  struct element_test test;
  int64_t limit; /* the most matches to keep */
  struct earliest *total;
};

/* Inserts a match in order, dropping the last one if that makes more than `limit`. */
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

/* Each test gets a loop of its own, in which `condition` sees the element as `value`. Adding the
 * mark to the count avoids a branch that scattered matches would make unpredictable. */
#define MARK_EACH(condition)                                                                       \
  for (size_t i = 0; i < count; i++) {                                                             \
    double value = values[i];                                                                      \
    marks[i] = (condition);                                                                        \
    found += marks[i];                                                                             \
  }

/* Sets `marks[i]` to whether `values[i]` passes. Returns how many do. */
static size_t mark_matches(enum test_kind kind, double bound, const double *values, size_t count,
                           bool *marks) {
  size_t found = 0;
  switch (kind) {
  case TEST_NAN:
    MARK_EACH(isnan(value))
    break;
  case TEST_INF:
    MARK_EACH(fabs(value) == INFINITY)
    break;
  case TEST_NONFINITE:
    MARK_EACH(!isfinite(value))
    break;
  case TEST_EQUAL:
    MARK_EACH(value == bound)
    break;
  case TEST_UNEQUAL:
    MARK_EACH(value != bound)
    break;
  case TEST_AT_MOST:
    MARK_EACH(value <= bound)
    break;
  case TEST_AT_LEAST:
    MARK_EACH(value >= bound)
    break;
  case TEST_BELOW:
    MARK_EACH(value < bound)
    break;
  default:
    MARK_EACH(value > bound)
    break;
  }
  return found;
}

static double round_to(const struct dtype *dtype, long double real) {
  struct typed_number exact = {.kind = NUMBER_REAL, .number.real = (double)real};
  char bytes[sizeof(double)];
  dtype_encode(dtype, exact, bytes);
  return dtype_decode(dtype, bytes).real;
}

/* Gives magnitudes the precision of PyTorch's abs, and so of the bound. A finite one stays finite.
 */
static void round_magnitudes(const struct dtype *part, double *values, size_t count) {
  for (size_t i = 0; i < count && part->size < (int)sizeof(double); i++) {
    double rounded = part->format ? round_to(part, values[i]) : (float)values[i];
    values[i] = isinf(rounded) ? values[i] : rounded;
  }
}

static size_t mark_chunk(const struct element_test *test, const struct chunk *chunk, bool *marks) {
  enum number_kind kind = chunk->dtypes[0]->kind;
  double values[CHUNK_LIMIT];
  double bound = (double)test->bound;
  if (number_is_integer(kind) && fabs(bound) >= EXACT_INTEGER_LIMIT) {
    /* As doubles, neighbours of the bound would equal it. So compare exact differences with 0. */
    for (size_t i = 0; i < chunk->count; i++)
      values[i] = (double)(number_real(kind, chunk_element(chunk, 0, i)) - test->bound);
    bound = 0;
  } else if (kind == NUMBER_COMPLEX && bound == DBL_MAX) {
    /* Decoding would give this very value to the magnitudes beyond it. */
    for (size_t i = 0; i < chunk->count; i++)
      values[i] = (double)number_real(kind, chunk_element(chunk, 0, i));
  } else {
    dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, values);
  }
  if (kind == NUMBER_COMPLEX && test->kind >= TEST_EQUAL)
    round_magnitudes(dtype_of_parts(chunk->dtypes[0]), values, chunk->count);
  return mark_matches(test->kind, bound, values, chunk->count, marks);
}

static bool is_early_enough(const struct earliest *earliest, int64_t limit, int64_t position) {
  return earliest->kept < limit || position < earliest->matches[limit - 1].location.position;
}

static void search_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct find_pass *pass = context;
  struct earliest *earliest = result;
  bool marks[CHUNK_LIMIT];
  size_t found = mark_chunk(&pass->test, chunk, marks);
  earliest->count += (int64_t)found;
  if (found == 0 || pass->limit == 0)
    return;
  int64_t positions[CHUNK_LIMIT];
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  for (size_t i = 0; i < chunk->count; i++) {
    if (!marks[i] || !is_early_enough(earliest, pass->limit, positions[i]))
      continue;
    struct match match = {.location.position = positions[i], .value = chunk_element(chunk, 0, i)};
    keep(earliest, pass->limit, match);
  }
}

static void merge_block(void *context, const void *result) {
  const struct find_pass *pass = context;
  const struct earliest *more = result;
  pass->total->count += more->count;
  for (int64_t i = 0; i < more->kept; i++)
    keep(pass->total, pass->limit, more->matches[i]);
}

/* Each match recurs along the repeated dimensions. Repeat R of match M has at least
 * (M + 1) * (R + 1) - 1 others before it, which leaves few that could be within the limit. */
static void add_repeats(struct request *request, const struct order *order,
                        struct earliest *earliest, int64_t limit) {
  int64_t repeat_count = MIN(order->repeats, limit);
  int64_t *offsets = ARENA_NEW(request->arena, int64_t, (size_t)repeat_count);
  walk_positions(&order->repeated, 0, repeat_count, offsets);
  int64_t original_count = earliest->kept;
  struct match *originals = ARENA_NEW(request->arena, struct match, (size_t)original_count);
  memcpy(originals, earliest->matches, (size_t)original_count * sizeof *originals);
  for (int64_t m = 0; m < original_count; m++) {
    for (int64_t r = 1; r < repeat_count && (m + 1) * (r + 1) <= limit; r++) {
      struct match repeat = originals[m];
      repeat.location.position += offsets[r];
      keep(earliest, limit, repeat);
    }
  }
  earliest->count *= order->repeats;
}

/* As in PyTorch, `== 0.1` finds a float32's nearest to 0.1, and a bound that is too large becomes
 * an infinity. PyTorch does not order float8 values. Where such a format has no infinity, or no
 * sign, a bound outside its range must stay, or `< 1000` would leave out the largest value. */
static long double round_bound(const struct dtype *dtype, struct element_test test) {
  dtype = dtype_of_parts(dtype);
  if (dtype->kind != NUMBER_REAL || dtype->is_raw)
    return test.bound;
  double rounded = round_to(dtype, test.bound);
  if (isnan(rounded))
    return test.bound;
  if (!dtype->format || test.kind == TEST_EQUAL || test.kind == TEST_UNEQUAL)
    return rounded;
  bool is_too_large = dtype->format->saturates && fabsl(test.bound) > round_to(dtype, INFINITY);
  bool is_too_small = !dtype->format->is_signed && test.bound < round_to(dtype, 0);
  return is_too_large || is_too_small ? test.bound : rounded;
}

static void add_findings(struct findings *findings, const struct earliest *earliest,
                         int64_t piece_number) {
  findings->count += earliest->count;
  for (int64_t i = 0; i < earliest->kept; i++) {
    struct match match = earliest->matches[i];
    match.location.part = piece_number;
    findings->matches[findings->shown++] = match;
  }
}

bool find_run(struct request *request, const struct tensor *tensor, struct element_test test,
              int64_t limit, int threads, struct findings *findings) {
  *findings = (struct findings){.matches = ARENA_NEW(request->arena, struct match, (size_t)limit)};
  if (!tensor_require_values(request, tensor))
    return false;
  size_t result_size = sizeof(struct earliest) + (size_t)limit * sizeof(struct match);
  struct earliest *total = arena_alloc(request->arena, 1, result_size);
  for (int64_t number = 0; number < dense_parts_count(tensor) && request_ok(request); number++) {
    const struct tensor *part = dense_parts_get(request, tensor, number);
    const struct order *order = order_create(request, part, NULL, false);
    total->count = 0;
    total->kept = 0;
    struct find_pass pass = {
        .test = {.kind = test.kind, .bound = round_bound(blocks_dtype(part), test)},
        .limit = limit - findings->shown,
        .total = total,
    };
    struct scanner scanner = {
        .work = "searching",
        .threads = threads,
        .result_size = result_size,
        .visit = search_chunk,
        .merge = merge_block,
        .context = &pass,
    };
    scan_run(request, order, &scanner);
    add_repeats(request, order, total, pass.limit);
    add_findings(findings, total, number);
    findings->kind = tensor_number_kind(part);
  }
  return request_ok(request);
}
