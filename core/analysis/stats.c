#include "analysis/stats.h"

#include "analysis/scan.h"
#include "base/numbers.h"
#include "tensor/blocks.h"

#include <math.h>
#include <stdlib.h>

/* The spread comes from subtracting two sums. Past this ratio between them it has under ten good
 * digits. Outside these magnitudes, squares leave a double's range. */
static const double CANCELLATION_LIMIT = 1e5, SMALLEST_SQUARED = 1e-130, LARGEST_SQUARED = 1e150;

struct partial {
  struct moments moments;
  int64_t first_nan;
};

struct pass {
  kernel *run;
  enum kernel_input input;
  struct partial total;
};

/* Chan's update, which is stable whatever the means. */
static void add_moments(struct moments *total, const struct moments *more) {
  total->nan += more->nan;
  total->inf += more->inf;
  total->zeros += more->zeros;
  if (more->finite == 0)
    return;
  long double share = (long double)more->finite / (long double)(total->finite + more->finite);
  long double gap = more->mean - total->mean;
  total->min = total->finite ? MIN(total->min, more->min) : more->min;
  total->max = total->finite ? MAX(total->max, more->max) : more->max;
  total->squared_deviations +=
      more->squared_deviations + gap * gap * share * (long double)total->finite;
  total->mean += gap * share;
  total->finite += more->finite;
}

/* False if the sums cannot be trusted to give the spread. */
static bool moments_from_sums(struct sums sums, size_t count, double shift,
                              struct moments *moments) {
  double size = MAX(fabs(sums.min), fabs(sums.max));
  long double mean = (long double)sums.sum / (long double)count,
              spread = sums.squares - mean * sums.sum;
  bool constant = sums.min == sums.max;
  *moments = (struct moments){(int64_t)count,
                              .zeros = sums.zeros,
                              .min = sums.min,
                              .max = sums.max,
                              .mean = constant ? sums.min : shift + mean,
                              .squared_deviations = constant ? 0 : spread};
  return isfinite(sums.squares) &&
         (constant || (spread * CANCELLATION_LIMIT > sums.squares && size > SMALLEST_SQUARED &&
                       size < LARGEST_SQUARED));
}

/* Two passes in extended precision, for what the kernel's sums cannot serve. */
static void settle_spread(const double *values, size_t count, struct moments *moments) {
  long double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += values[i];
  moments->mean = sum / (long double)count;
  moments->squared_deviations = 0;
  for (size_t i = 0; i < count; i++)
    moments->squared_deviations += (values[i] - moments->mean) * (values[i] - moments->mean);
}

static int64_t first_nan_in(const struct chunk *chunk, const double *values) {
  int64_t positions[CHUNK_LIMIT], first = INT64_MAX;
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  for (size_t i = 0; i < chunk->count; i++)
    first = isnan(values[i]) ? MIN(first, positions[i]) : first;
  return first;
}

static void find_exact_extremes(const struct chunk *chunk, struct moments *moments) {
  /* Flipping the top bit orders unsigned words as signed ones. */
  const int64_t *words = chunk->bytes[0],
                flip = chunk->dtypes[0]->kind == NUMBER_SIGNED ? 0 : INT64_MIN;
  int64_t min = INT64_MAX, max = INT64_MIN;
  for (size_t i = 0; i < chunk->count; i++) {
    min = MIN(min, words[i] ^ flip);
    max = MAX(max, words[i] ^ flip);
  }
  moments->min = (long double)min - (long double)flip;
  moments->max = (long double)max - (long double)flip;
}

/* For any dtype and any values: sets aside what is not finite, and runs the kernel on the rest. */
static void describe_generally(const struct pass *pass, const struct chunk *chunk,
                               struct partial *partial) {
  double values[CHUNK_LIMIT + KERNEL_LANES];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, values);
  size_t count = chunk->count, nan = 0;
  if (!number_is_integer(chunk->dtypes[0]->kind)) {
    for (size_t i = 0; i < chunk->count; i++)
      nan += isnan(values[i]) != 0;
    partial->first_nan = nan ? first_nan_in(chunk, values) : 0;
    count = 0;
    for (size_t i = 0; i < chunk->count; i++) {
      values[count] = values[i];
      count += isfinite(values[i]) != 0;
    }
  }
  struct moments *moments = &partial->moments;
  *moments = (struct moments){0};
  if (count > 0) {
    size_t padded = count; /* with copies of the shift, which add nothing to the sums */
    while (padded % KERNEL_LANES)
      values[padded++] = values[0];
    struct sums sums = pass->run(INPUT_FLOAT64, values, padded, values[0]);
    sums.zeros -= values[0] == 0 ? (int64_t)(padded - count) : 0;
    if (!moments_from_sums(sums, count, values[0], moments))
      settle_spread(values, count, moments);
    if (number_is_integer(chunk->dtypes[0]->kind) && MAX(-sums.min, sums.max) >= 0x1p53)
      find_exact_extremes(chunk, moments);
  }
  moments->nan = (int64_t)nan;
  moments->inf = (int64_t)(chunk->count - count - nan);
}

static void add_partial(struct partial *total, const struct partial *more) {
  if (more->moments.nan && (!total->moments.nan || more->first_nan < total->first_nan))
    total->first_nan = more->first_nan;
  add_moments(&total->moments, &more->moments);
}

static void visit(void *context, const struct chunk *chunk, void *result) {
  const struct pass *pass = context;
  struct chunk rest = *chunk;
  struct partial partial = {0};
  size_t whole = pass->input == INPUT_OTHER ? 0 : chunk->count - chunk->count % KERNEL_LANES;
  double shift = 0;
  if (whole && pass->input >= INPUT_INT32)
    dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], 1, &shift);
  if (whole && moments_from_sums(pass->run(pass->input, chunk->bytes[0], whole, shift), whole,
                                 shift, &partial.moments)) {
    add_partial(result, &partial);
    rest.bytes[0] = (const char *)rest.bytes[0] + whole * (size_t)rest.dtypes[0]->size;
    rest.first += (int64_t)whole;
    rest.count -= whole;
  }
  if (rest.count > 0) {
    describe_generally(pass, &rest, &partial);
    add_partial(result, &partial);
  }
}

static void merge(void *context, const void *result) {
  add_partial(&((struct pass *)context)->total, result);
}

static void repeat(struct moments *moments, int64_t times) {
  moments->finite *= times;
  moments->nan *= times;
  moments->inf *= times;
  moments->zeros *= times;
  moments->squared_deviations *= (long double)times;
}

bool stats_compute(struct target *target, const struct tensor *tensor, int threads, kernel *run,
                   struct stats *stats) {
  kernel *kernels[KERNEL_LIMIT];
  kernels_available(kernels);
  *stats = (struct stats){.kind = NUMBER_REAL};
  for (int64_t number = 0; pieces_require(target, tensor) && number < pieces_count(tensor);
       number++) {
    const struct tensor *piece = pieces_get(target, tensor, number);
    const struct order *order = order_create(target, piece, NULL, false);
    struct pass pass = {run ? run : kernels[0], .input = kernel_input_of(blocks_dtype(piece))};
    scan_run(target, order,
             &(struct scanner){"computing", threads, sizeof pass.total, visit, merge, &pass});
    if (pass.total.moments.nan && !stats->moments.nan)
      stats->first_nan = (struct location){number, pass.total.first_nan};
    repeat(&pass.total.moments, order->repeats);
    add_moments(&stats->moments, &pass.total.moments);
    if (number_is_integer(tensor_number_kind(piece)))
      stats->kind = piece->dtype->kind == NUMBER_SIGNED ? NUMBER_SIGNED : NUMBER_UNSIGNED;
  }
  return target_ok(target);
}

int64_t stats_cost(struct target *target, const struct tensor *tensor) {
  enum { COST_OF_A_READ = 512 }; /* elements further apart than this are fetched one by one */
  const struct tensor *stored = order_create(target, tensor, NULL, false)->inputs[0];
  int64_t step = stored->rank ? llabs(stored->place.direct.strides[stored->rank - 1]) : 0;
  int64_t span_start, span_end, count = tensor_count(stored);
  tensor_extent(stored, &span_start, &span_end);
  int64_t spread = saturating_product(count, MIN(step, COST_OF_A_READ));
  return MAX(saturating_product(count, stored->dtype->size), MIN(spread, span_end - span_start));
}

union number stats_extreme(const struct stats *stats, long double extreme) {
  if (stats->kind == NUMBER_REAL) /* which zero a kernel keeps depends on its width */
    return (union number){.real = (double)extreme + 0.0};
  return (union number){.integer = extreme < 0 ? (int64_t)extreme : (int64_t)(uint64_t)extreme};
}

double stats_deviation(const struct stats *stats) {
  return (double)sqrtl(stats->moments.squared_deviations /
                       (long double)(stats->moments.finite - 1));
}
