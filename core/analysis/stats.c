#include "analysis/stats.h"

#include "analysis/scan.h"
#include "base/numbers.h"
#include "tensor/blocks.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The spread comes from subtracting two sums. Past this ratio between them it has under ten good
 * digits. */
static const double CANCELLATION_LIMIT = 1e5;

/* Outside these magnitudes, squares leave a double's range. */
static const double SMALLEST_SQUARABLE = 1e-130;
static const double LARGEST_SQUARABLE = 1e150;

/* What is known of some of one part's elements. */
struct partial {
  struct moments moments;
  int64_t first_nan; /* a position; means nothing if there is no NaN */
};

struct stats_pass {
  kernel *run;
  enum kernel_input input;
  struct partial total;
};

/* Chan's update, which is stable whatever the means. */
static void add_moments(struct moments *total, const struct moments *more) {
  total->nan += more->nan;
  total->inf += more->inf;
  total->negative_inf += more->negative_inf;
  total->zeros += more->zeros;
  if (more->finite == 0)
    return;
  long double share = (long double)more->finite / (long double)(total->finite + more->finite);
  if (total->finite == 0)
    total->origin = more->origin;
  long double gap = (more->origin - total->origin) + (more->mean_offset - total->mean_offset);
  total->min = total->finite ? MIN(total->min, more->min) : more->min;
  total->max = total->finite ? MAX(total->max, more->max) : more->max;
  total->squared_deviations +=
      more->squared_deviations + gap * gap * share * (long double)total->finite;
  total->mean_offset += gap * share;
  total->finite += more->finite;
}

/* False if the sums cannot be trusted to give the spread. */
static bool moments_from_sums(struct sums sums, size_t count, double shift,
                              struct moments *moments) {
  long double shifted_mean = (long double)sums.sum / (long double)count;
  long double spread = sums.squares - shifted_mean * sums.sum;
  bool is_constant = sums.min == sums.max;
  *moments = (struct moments){
      .finite = (int64_t)count,
      .zeros = sums.zeros,
      .min = sums.min,
      .max = sums.max,
      .origin = is_constant ? sums.min : shift,
      .mean_offset = is_constant ? 0 : shifted_mean,
      .squared_deviations = is_constant ? 0 : spread,
  };
  if (!isfinite(sums.squares))
    return false;
  if (is_constant)
    return true;
  double magnitude = MAX(fabs(sums.min), fabs(sums.max));
  return spread * CANCELLATION_LIMIT > sums.squares && magnitude > SMALLEST_SQUARABLE &&
         magnitude < LARGEST_SQUARABLE;
}

/* Two passes in extended precision, for what the kernel's sums cannot serve. */
static void settle_spread(const double *values, size_t count, struct moments *moments) {
  long double origin = values[0];
  long double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += values[i] - origin;
  moments->origin = origin;
  moments->mean_offset = sum / (long double)count;
  moments->squared_deviations = 0;
  for (size_t i = 0; i < count; i++) {
    long double deviation = values[i] - origin - moments->mean_offset;
    moments->squared_deviations += deviation * deviation;
  }
}

static int64_t first_nan_in(const struct chunk *chunk, const double *values) {
  int64_t positions[CHUNK_LIMIT];
  int64_t first = INT64_MAX;
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  for (size_t i = 0; i < chunk->count; i++)
    first = isnan(values[i]) ? MIN(first, positions[i]) : first;
  return first;
}

/* Adding each test's outcome takes no branch, so scattered NaNs cost nothing extra. */
static size_t count_nans(const double *values, size_t count) {
  size_t nans = 0;
  for (size_t i = 0; i < count; i++)
    nans += isnan(values[i]) != 0;
  return nans;
}

/* Moves the finite values to the front, and returns how many there are. To avoid a branch, every
 * value is copied, and one that is not finite is then overwritten by the next. */
static size_t keep_finite(double *values, size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    values[kept] = values[i];
    kept += isfinite(values[i]) != 0;
  }
  return kept;
}

/* `values` must have room for KERNEL_LANES more than `count`, which must not be 0. */
static void describe_finite(kernel *run, double *values, size_t count, struct moments *moments) {
  /* The kernel takes whole sets of lanes. Copies of the shift add nothing to its sums. */
  double shift = values[0];
  size_t padding = padding_to_multiple(count, KERNEL_LANES);
  for (size_t i = 0; i < padding; i++)
    values[count + i] = shift;
  struct sums sums = run(INPUT_FLOAT64, values, count + padding, shift);
  if (shift == 0)
    sums.zeros -= (int64_t)padding;
  if (!moments_from_sums(sums, count, shift, moments))
    settle_spread(values, count, moments);
}

/* For 64-bit integers that doubles would round. Their distances from the least are small whenever
 * the spread is. `values` is room for those, as describe_finite needs it. */
static void settle_large_integers(kernel *run, const struct chunk *chunk, double *values,
                                  struct moments *moments) {
  const uint64_t *words = chunk->bytes[0];
  /* Flipping the top bit orders signed words as unsigned ones. */
  uint64_t flip = chunk->dtypes[0]->kind == NUMBER_SIGNED ? UINT64_C(1) << 63 : 0;
  uint64_t min = UINT64_MAX;
  uint64_t max = 0;
  unsigned __int128 sum = 0;
  for (size_t i = 0; i < chunk->count; i++) {
    min = MIN(min, words[i] ^ flip);
    max = MAX(max, words[i] ^ flip);
    sum += words[i] ^ flip;
  }
  for (size_t i = 0; i < chunk->count; i++)
    values[i] = (double)((words[i] ^ flip) - min);
  struct moments distances;
  describe_finite(run, values, chunk->count, &distances);
  size_t count = MAX(chunk->count, 1);
  uint64_t whole_mean = (uint64_t)(sum / count);
  moments->min = (long double)min - (long double)flip;
  moments->max = (long double)max - (long double)flip;
  moments->origin = (long double)whole_mean - (long double)flip;
  moments->mean_offset = (long double)(sum % count) / (long double)count;
  moments->squared_deviations = distances.squared_deviations;
}

/* For complex numbers whose parts are finite, and whose magnitudes are too large for doubles. */
static void settle_large_magnitudes(const struct chunk *chunk, struct moments *moments) {
  *moments = (struct moments){.zeros = moments->zeros};
  for (size_t i = 0; i < chunk->count; i++) {
    long double magnitude = number_real(NUMBER_COMPLEX, chunk_element(chunk, 0, i));
    if (isfinite(magnitude))
      add_moments(
          moments,
          &(struct moments){.finite = 1, .min = magnitude, .max = magnitude, .origin = magnitude});
  }
}

/* For any dtype and any values: sets aside what is not finite, and runs the kernel on the rest. */
static struct partial describe_generally(const struct stats_pass *pass, const struct chunk *chunk) {
  struct partial partial = {0};
  struct moments *moments = &partial.moments;
  double values[CHUNK_LIMIT + KERNEL_LANES];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, values);
  bool is_integer = number_is_integer(chunk->dtypes[0]->kind);
  size_t finite = chunk->count;
  int64_t negative_infinities = 0;
  size_t nans = 0;
  if (!is_integer) {
    nans = count_nans(values, chunk->count);
    if (nans > 0)
      partial.first_nan = first_nan_in(chunk, values);
    for (size_t i = 0; i < chunk->count; i++)
      negative_infinities += values[i] == -INFINITY;
    finite = keep_finite(values, chunk->count);
  }
  if (finite > 0)
    describe_finite(pass->run, values, finite, moments);
  if (is_integer && MAX(-moments->min, moments->max) >= EXACT_INTEGER_LIMIT)
    settle_large_integers(pass->run, chunk, values, moments);
  else if (chunk->dtypes[0]->kind == NUMBER_COMPLEX && moments->max == DBL_MAX)
    settle_large_magnitudes(chunk, moments);
  moments->nan = (int64_t)nans;
  moments->negative_inf = negative_infinities;
  moments->inf = (int64_t)(chunk->count - finite - nans);
  return partial;
}

static void add_partial(struct partial *total, const struct partial *more) {
  if (more->moments.nan && (!total->moments.nan || more->first_nan < total->first_nan))
    total->first_nan = more->first_nan;
  add_moments(&total->moments, &more->moments);
}

/* Runs the kernel straight on the stored bytes, and adds what it finds to `total`. Returns how many
 * elements that covered: all the whole sets of lanes, or none if the kernel cannot serve. */
static size_t describe_quickly(const struct stats_pass *pass, const struct chunk *chunk,
                               struct partial *total) {
  size_t count = chunk->count - chunk->count % KERNEL_LANES;
  if (pass->input == INPUT_OTHER || count == 0)
    return 0;
  /* Wide inputs are measured from their first element, so that a large mean does not swamp them. */
  double shift = 0;
  if (pass->input >= INPUT_INT32)
    dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], 1, &shift);
  struct sums sums = pass->run(pass->input, chunk->bytes[0], count, shift);
  struct partial partial = {0};
  if (!moments_from_sums(sums, count, shift, &partial.moments))
    return 0;
  add_partial(total, &partial);
  return count;
}

static void describe_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct stats_pass *pass = context;
  size_t done = describe_quickly(pass, chunk, result);
  if (done == chunk->count)
    return;
  struct chunk rest = *chunk;
  rest.bytes[0] = (const char *)chunk->bytes[0] + done * (size_t)chunk->dtypes[0]->size;
  rest.first += (int64_t)done;
  rest.count -= done;
  struct partial partial = describe_generally(pass, &rest);
  add_partial(result, &partial);
}

static void merge_block(void *context, const void *result) {
  struct stats_pass *pass = context;
  add_partial(&pass->total, result);
}

static void repeat_moments(struct moments *moments, int64_t times) {
  moments->finite *= times;
  moments->nan *= times;
  moments->inf *= times;
  moments->negative_inf *= times;
  moments->zeros *= times;
  moments->squared_deviations *= (long double)times;
}

static struct partial describe_part(struct request *request, const struct tensor *part, int threads,
                                    kernel *run) {
  const struct order *order = order_create(request, part, NULL, false);
  struct stats_pass pass = {.run = run, .input = kernel_input_of(blocks_dtype(part))};
  struct scanner scanner = {
      .work = "computing",
      .threads = threads,
      .result_size = sizeof(struct partial),
      .visit = describe_chunk,
      .merge = merge_block,
      .context = &pass,
  };
  scan_run(request, order, &scanner);
  repeat_moments(&pass.total.moments, order->repeats);
  return pass.total;
}

static kernel *fastest_kernel(void) {
  kernel *kernels[KERNEL_LIMIT];
  kernels_available(kernels);
  return kernels[0];
}

bool stats_compute(struct request *request, const struct tensor *tensor, int threads, kernel *run,
                   struct stats *stats) {
  *stats = (struct stats){.kind = NUMBER_REAL};
  if (!tensor_require_values(request, tensor))
    return false;
  if (!run)
    run = fastest_kernel();
  for (int64_t number = 0; number < dense_parts_count(tensor) && request_ok(request); number++) {
    const struct tensor *part = dense_parts_get(request, tensor, number);
    struct partial partial = describe_part(request, part, threads, run);
    if (partial.moments.nan > 0 && stats->moments.nan == 0)
      stats->first_nan = (struct location){.part = number, .position = partial.first_nan};
    add_moments(&stats->moments, &partial.moments);
    if (number_is_integer(tensor_number_kind(part)))
      stats->kind = part->dtype->kind == NUMBER_SIGNED ? NUMBER_SIGNED : NUMBER_UNSIGNED;
  }
  return request_ok(request);
}

int64_t stats_cost(struct request *request, const struct tensor *tensor) {
  enum { COST_OF_A_READ = 512 }; /* elements further apart than this are fetched one by one */
  const struct tensor *stored = order_create(request, tensor, NULL, false)->inputs[0];
  int64_t step = stored->rank > 0 ? llabs(stored->place.direct.strides[stored->rank - 1]) : 0;
  int64_t count = tensor_count(stored);
  int64_t span_start;
  int64_t span_end;
  tensor_extent(stored, &span_start, &span_end);
  int64_t element_bytes = saturating_product(count, stored->dtype->size);
  int64_t bytes_with_gaps = saturating_product(count, MIN(step, COST_OF_A_READ));
  return MAX(element_bytes, MIN(bytes_with_gaps, span_end - span_start));
}

union number stats_extreme(const struct stats *stats, long double extreme) {
  /* Which zero a kernel keeps depends on its width. Adding 0.0 turns -0.0 into 0.0. */
  if (stats->kind == NUMBER_REAL)
    return (union number){.real = (double)extreme + 0.0};
  return (union number){.integer = extreme < 0 ? (int64_t)extreme : (int64_t)(uint64_t)extreme};
}

double stats_mean(const struct stats *stats) {
  return (double)(stats->moments.origin + stats->moments.mean_offset);
}

double stats_deviation(const struct stats *stats) {
  return (double)sqrtl(stats->moments.squared_deviations /
                       (long double)(stats->moments.finite - 1));
}
