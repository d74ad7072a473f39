#include "analysis/stats.h"

#include "analysis/byte_counts.h"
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
  struct decoder decoder;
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

/* Two passes in extended precision, for what the kernel's sums cannot serve. `finite` of the values
 * count. The others are copies of `origin`, which stand in for what was not finite. */
static void settle_spread(const double *values, size_t count, size_t finite, double origin,
                          struct moments *moments) {
  long double sum = 0;
  size_t at_origin = 0;
  for (size_t i = 0; i < count; i++) {
    sum += values[i] - (long double)origin;
    at_origin += values[i] == origin;
  }
  long double offset = sum / (long double)finite;
  moments->origin = origin;
  moments->mean_offset = offset;
  moments->squared_deviations = (long double)(at_origin - (count - finite)) * offset * offset;
  for (size_t i = 0; i < count; i++) {
    long double deviation = values[i] - (long double)origin - offset;
    moments->squared_deviations += values[i] == origin ? 0 : deviation * deviation;
  }
}

/* Returns the least position of a NaN, if that is below `limit`, and otherwise `limit`. */
static int64_t first_nan_in(const struct chunk *chunk, const struct decoder *decoder,
                            int64_t limit) {
  enum { DECODED_AT_ONCE = 256 };
  double values[DECODED_AT_ONCE];
  struct lines lines;
  struct line line;
  chunk_lines(chunk, &lines);
  while (lines_next(&lines, &line)) {
    for (int64_t done = 0; done < line_count_before(&line, limit); done += DECODED_AT_ONCE) {
      size_t count = (size_t)MIN(line_count_before(&line, limit) - done, DECODED_AT_ONCE);
      decoder_run(decoder, chunk_part(chunk, (size_t)(line.offset + done), count).bytes[0], count,
                  values);
      size_t i = 0;
      while (i < count && !isnan(values[i]))
        i++;
      if (i < count)
        limit = line.position + (done + (int64_t)i) * line.step;
    }
  }
  return limit;
}

/* `values` must have room for KERNEL_LANES more than `count`, and is changed. */
static struct moments describe_values(const struct kernels *kernels, double *values, size_t count) {
  size_t first_finite = 0;
  while (first_finite < count && !isfinite(values[first_finite]))
    first_finite++;
  /* Copies of the shift add nothing to the sums or the extremes. They stand in for what is not
   * finite, and fill the last set of lanes. */
  double shift = first_finite < count ? values[first_finite] : 0;
  struct nonfinite_tally tally = kernels->reals->fill(values, count, shift);
  size_t finite = count - (size_t)(tally.nan + tally.inf);
  size_t padded = count + padding_to_multiple(count, KERNEL_LANES);
  for (size_t i = count; i < padded; i++)
    values[i] = shift;
  struct moments moments = {0};
  if (finite > 0) {
    struct sums sums = kernels->sum(INPUT_FLOAT64, values, padded, shift);
    if (shift == 0)
      sums.zeros -= (int64_t)(padded - finite);
    if (!moments_from_sums(sums, finite, shift, &moments))
      settle_spread(values, count, finite, shift, &moments);
  }
  moments.nan = tally.nan;
  moments.inf = tally.inf;
  moments.negative_inf = tally.negative_inf;
  return moments;
}

/* For 64-bit integers that doubles would round. Their distances from the least are small whenever
 * the spread is. `values` is room for those, as describe_values needs it. */
static void settle_large_integers(const struct kernels *kernels, const struct chunk *chunk,
                                  double *values, struct moments *moments) {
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
  struct moments distances = describe_values(kernels, values, chunk->count);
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
  *moments = (struct moments){.zeros = moments->zeros, .nan = moments->nan, .inf = moments->inf};
  for (size_t i = 0; i < chunk->count; i++) {
    long double magnitude = number_real(NUMBER_COMPLEX, chunk_element(chunk, 0, i));
    if (isfinite(magnitude))
      add_moments(
          moments,
          &(struct moments){.finite = 1, .min = magnitude, .max = magnitude, .origin = magnitude});
  }
}

/* For any dtype and any values. */
static struct moments describe_generally(const struct stats_pass *pass, const struct chunk *chunk) {
  const struct kernels *kernels = pass->decoder.kernels;
  enum number_kind kind = chunk->dtypes[0]->kind;
  double values[CHUNK_LIMIT + KERNEL_LANES];
  decoder_run(&pass->decoder, chunk->bytes[0], chunk->count, values);
  struct moments moments = describe_values(kernels, values, chunk->count);
  if (number_is_integer(kind) && MAX(-moments.min, moments.max) >= EXACT_INTEGER_LIMIT)
    settle_large_integers(kernels, chunk, values, &moments);
  else if (kind == NUMBER_COMPLEX && moments.max == DBL_MAX)
    settle_large_magnitudes(chunk, &moments);
  return moments;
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
  if (pass->decoder.input == INPUT_OTHER || count == 0)
    return 0;
  /* Wide inputs are measured from their first element, so that a large mean does not swamp them. */
  double shift = 0;
  if (pass->decoder.input >= INPUT_INT32)
    dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], 1, &shift);
  struct sums sums = pass->decoder.kernels->sum(pass->decoder.input, chunk->bytes[0], count, shift);
  struct partial partial = {0};
  if (!moments_from_sums(sums, count, shift, &partial.moments))
    return 0;
  add_partial(total, &partial);
  return count;
}

static void describe_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct stats_pass *pass = context;
  struct partial *total = result;
  size_t done = describe_quickly(pass, chunk, total);
  if (done == chunk->count)
    return;
  struct chunk rest = chunk_part(chunk, done, chunk->count - done);
  struct partial partial = {.moments = describe_generally(pass, &rest)};
  if (partial.moments.nan > 0)
    partial.first_nan =
        first_nan_in(&rest, &pass->decoder, total->moments.nan ? total->first_nan : INT64_MAX);
  add_partial(total, &partial);
}

static void merge_block(void *context, void *result) {
  struct stats_pass *pass = context;
  add_partial(&pass->total, result);
}

/* Every element that has this value is counted at once, so nothing is lost to rounding in a sum. */
static struct moments describe_equals(double value, int64_t count) {
  if (isnan(value))
    return (struct moments){.nan = count};
  if (isinf(value))
    return (struct moments){.inf = count, .negative_inf = value < 0 ? count : 0};
  return (struct moments){.finite = count,
                          .zeros = value == 0 ? count : 0,
                          .min = value,
                          .max = value,
                          .origin = value};
}

/* Values of one magnitude are summed together, so that those which cancel do so exactly. */
static long double sum_of_counted(const struct decoder *decoder, const int64_t *counts) {
  long double sum = 0;
  for (int byte = 0; byte < BYTE_VALUES / 2; byte++) {
    long double pair = 0;
    for (int each = byte; each < BYTE_VALUES; each += BYTE_VALUES / 2)
      if (isfinite(decoder->table[each]))
        pair += decoder->table[each] * (long double)counts[each];
    sum += pair;
  }
  return sum;
}

static struct partial describe_by_counting(struct request *request, const struct order *order,
                                           struct scan_means means, const struct decoder *decoder,
                                           struct stats *stats) {
  struct byte_counts counted;
  byte_counts_take(request, order, means, &counted);
  struct partial partial = {.first_nan = counted.first_nan};
  for (int byte = 0; byte < BYTE_VALUES; byte++) {
    if (counted.counts[byte] == 0)
      continue;
    struct moments equals = describe_equals(decoder->table[byte], counted.counts[byte]);
    add_moments(&partial.moments, &equals);
    stats->byte_counts[byte] += counted.counts[byte] * order->repeats;
  }
  stats->counted = decoder->dtype;
  partial.moments.origin = 0;
  partial.moments.mean_offset =
      sum_of_counted(decoder, counted.counts) / (long double)MAX(partial.moments.finite, 1);
  return partial;
}

static void repeat_moments(struct moments *moments, int64_t times) {
  moments->finite *= times;
  moments->nan *= times;
  moments->inf *= times;
  moments->negative_inf *= times;
  moments->zeros *= times;
  moments->squared_deviations *= (long double)times;
}

static struct partial describe_part(struct request *request, const struct tensor *part,
                                    struct scan_means means, struct stats *stats) {
  const struct order *order = order_create(request, part, NULL);
  struct stats_pass pass;
  pass.total = (struct partial){0};
  decoder_init(&pass.decoder, blocks_dtype(part), kernels_chosen(means));
  struct scanner scanner = {
      .work = "computing",
      .threads = means.threads,
      .result_size = sizeof(struct partial),
      .needs_order = true,
      .visit = describe_chunk,
      .merge = merge_block,
      .context = &pass,
  };
  if (pass.decoder.has_table)
    pass.total = describe_by_counting(request, order, means, &pass.decoder, stats);
  else
    scan_run(request, order, &scanner);
  repeat_moments(&pass.total.moments, order->repeats);
  return pass.total;
}

bool stats_compute(struct request *request, const struct tensor *tensor, struct scan_means means,
                   struct stats *stats) {
  *stats = (struct stats){.kind = NUMBER_REAL};
  if (!tensor_require_values(request, tensor))
    return false;
  for (int64_t number = 0; number < dense_parts_count(tensor) && request_ok(request); number++) {
    const struct tensor *part = dense_parts_get(request, tensor, number);
    struct partial partial = describe_part(request, part, means, stats);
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
  const struct tensor *stored = order_create(request, tensor, NULL)->inputs[0];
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
