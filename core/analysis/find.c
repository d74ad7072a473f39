#include "analysis/find.h"

#include "analysis/hits.h"
#include "base/numbers.h"
#include "tensor/blocks.h"
#include "tensor/encode.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The matches with the least positions so far, which all threads share. They come in any order.
 * Once there are twice as many as are wanted, the later half is dropped. */
struct earliest {
  struct match *matches;
  int64_t kept, wanted;
  atomic_int_fast64_t limit; /* no match from this position on is wanted */
  pthread_mutex_t lock;
};

struct find_pass {
  struct element_test test;
  struct key_space keys;
  struct key_set passing;
  struct earliest earliest;
  int64_t count; /* of all matches, kept or not */
};

static int by_position(const void *left, const void *right) {
  return COMPARE(((const struct match *)left)->location.position,
                 ((const struct match *)right)->location.position);
}

/* Leaves them in order. */
static void drop_unwanted(struct earliest *earliest) {
  qsort(earliest->matches, (size_t)earliest->kept, sizeof *earliest->matches, by_position);
  if (earliest->kept <= earliest->wanted)
    return;
  earliest->limit = earliest->matches[earliest->wanted].location.position;
  earliest->kept = earliest->wanted;
}

static void keep(struct earliest *earliest, struct match match) {
  if (match.location.position >= earliest->limit)
    return;
  earliest->matches[earliest->kept++] = match;
  if (earliest->kept == 2 * earliest->wanted)
    drop_unwanted(earliest);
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

/* Fills `magnitudes` with what a complex chunk's elements are tested by. */
static void take_magnitudes(const struct element_test *test, const struct chunk *chunk,
                            double *magnitudes) {
  if (test->bound == DBL_MAX) {
    /* Decoding would give this very value to the magnitudes beyond it. */
    for (size_t i = 0; i < chunk->count; i++)
      magnitudes[i] = (double)number_real(NUMBER_COMPLEX, chunk_element(chunk, 0, i));
  } else {
    dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, magnitudes);
  }
  if (test->kind >= TEST_EQUAL)
    round_magnitudes(dtype_of_parts(chunk->dtypes[0]), magnitudes, chunk->count);
}

struct keeping {
  struct earliest *earliest;
  const struct chunk *chunk;
};

static int64_t keep_hit(void *context, size_t element, int64_t position) {
  const struct keeping *keeping = context;
  struct match match = {.location.position = position,
                        .value = chunk_element(keeping->chunk, 0, element)};
  pthread_mutex_lock(&keeping->earliest->lock);
  keep(keeping->earliest, match);
  pthread_mutex_unlock(&keeping->earliest->lock);
  return keeping->earliest->limit;
}

static void search_chunk(void *context, const struct chunk *chunk, void *result) {
  struct find_pass *pass = context;
  struct chunk tested = *chunk;
  double magnitudes[CHUNK_LIMIT];
  if (chunk->dtypes[0]->kind == NUMBER_COMPLEX) {
    take_magnitudes(&pass->test, chunk, magnitudes);
    tested.bytes[0] = magnitudes;
  }
  size_t found = keys_count(&pass->keys, &pass->passing, tested.bytes[0], chunk->count);
  *(int64_t *)result += (int64_t)found;
  if (found > 0)
    hits_each(&tested, &pass->keys, &pass->passing, pass->earliest.limit, keep_hit,
              &(struct keeping){.earliest = &pass->earliest, .chunk = chunk});
}

static void merge_count(void *context, void *result) {
  ((struct find_pass *)context)->count += *(const int64_t *)result;
}

/* Each match recurs along the repeated dimensions. Repeat R of match M has at least
 * (M + 1) * (R + 1) - 1 others before it, which leaves few that could be wanted. */
static void add_repeats(struct request *request, const struct order *order,
                        struct earliest *earliest) {
  WITH_SCRATCH(request);
  int64_t repeat_count = MIN(order->repeats, earliest->wanted);
  int64_t *offsets = ARENA_NEW(request->arena, int64_t, (size_t)repeat_count);
  walk_positions(&order->repeated, 0, repeat_count, offsets);
  int64_t original_count = earliest->kept;
  struct match *originals = ARENA_NEW(request->arena, struct match, (size_t)original_count);
  memcpy(originals, earliest->matches, (size_t)original_count * sizeof *originals);
  for (int64_t m = 0; m < original_count; m++) {
    for (int64_t r = 1; r < repeat_count && (m + 1) * (r + 1) <= earliest->wanted; r++) {
      struct match repeat = originals[m];
      repeat.location.position += offsets[r];
      keep(earliest, repeat);
    }
  }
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

static void prepare_test(struct find_pass *pass, const struct dtype *dtype,
                         struct element_test test, struct scan_means means) {
  pass->test = (struct element_test){.kind = test.kind, .bound = round_bound(dtype, test)};
  if (!number_is_integer(dtype->kind))
    pass->test.bound = (double)pass->test.bound;
  pass->keys = keys_of(dtype, kernels_chosen(means));
  pass->passing = keys_passing(&pass->keys, pass->test);
}

static void add_findings(struct findings *findings, const struct earliest *earliest,
                         int64_t part_number) {
  for (int64_t i = 0; i < earliest->kept; i++) {
    struct match match = earliest->matches[i];
    match.location.part = part_number;
    findings->matches[findings->shown++] = match;
  }
}

bool find_run(struct request *request, const struct tensor *tensor, struct element_test test,
              int64_t limit, struct scan_means means, struct findings *findings) {
  *findings = (struct findings){.matches = ARENA_NEW(request->arena, struct match, (size_t)limit)};
  if (!tensor_require_values(request, tensor))
    return false;
  struct find_pass pass = {
      .earliest = {.matches = ARENA_NEW(request->arena, struct match, 2 * (size_t)limit),
                   .lock = PTHREAD_MUTEX_INITIALIZER}};
  struct scanner scanner = {
      .work = "searching",
      .threads = means.threads,
      .result_size = sizeof pass.count,
      .visit = search_chunk,
      .merge = merge_count,
      .context = &pass,
  };
  for (int64_t number = 0; number < dense_parts_count(tensor) && request_ok(request); number++) {
    const struct tensor *part = dense_parts_get(request, tensor, number);
    const struct order *order = order_create(request, part, NULL);
    if (number == 0) /* all the parts have one dtype */
      prepare_test(&pass, blocks_dtype(part), test, means);
    pass.count = 0;
    pass.earliest.kept = 0;
    pass.earliest.wanted = limit - findings->shown;
    pass.earliest.limit = pass.earliest.wanted > 0 ? INT64_MAX : 0;
    scan_run(request, order, &scanner);
    drop_unwanted(&pass.earliest);
    add_repeats(request, order, &pass.earliest);
    drop_unwanted(&pass.earliest);
    add_findings(findings, &pass.earliest, number);
    findings->count += pass.count * order->repeats;
    findings->kind = tensor_number_kind(part);
  }
  return request_ok(request);
}
