#include "analysis/histogram.h"

#include "analysis/scan.h"
#include "base/numbers.h"

#include <math.h>

struct histogram_pass {
  struct histogram *histogram;
  double starts[BIN_LIMIT]; /* of each bin; infinite for those that are not used */
  bool needs_exact;         /* the bins lie where doubles cannot tell integers apart */
  int64_t repeats;
};

/* Counting the edges that a value has passed takes no branch, where a search would mispredict. */
static int bin_of(const struct histogram_pass *pass, double value) {
  int bin = 0;
  for (int edge = 1; edge < BIN_LIMIT; edge++)
    bin += value >= pass->starts[edge];
  return bin;
}

/* Only 64-bit integers are large enough to need this. */
static int exact_bin_of(const struct histogram *histogram, const struct chunk *chunk, size_t i) {
  const struct dtype *dtype = chunk->dtypes[0];
  const int64_t *words = chunk->bytes[0];
  long double value = number_real(dtype->kind, dtype_decode(dtype, &words[i]));
  long double bin = (value - histogram->min) / histogram->width;
  /* Clamped, because shared memory may have changed since the first pass. */
  return (int)fminl(fmaxl(bin, 0), histogram->bins - 1);
}

static void count_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct histogram_pass *pass = context;
  int64_t *counts = result;
  double values[CHUNK_LIMIT];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, values);
  for (size_t i = 0; i < chunk->count; i++) {
    if (!isfinite(values[i]))
      continue;
    if (pass->needs_exact)
      counts[exact_bin_of(pass->histogram, chunk, i)]++;
    else
      counts[bin_of(pass, values[i])]++;
  }
}

static void merge_block(void *context, const void *result) {
  struct histogram_pass *pass = context;
  const int64_t *counts = result;
  for (int bin = 0; bin < pass->histogram->bins; bin++)
    pass->histogram->counts[bin] += counts[bin] * pass->repeats;
}

static struct histogram choose_bins(const struct stats *stats) {
  struct histogram histogram = {.min = stats->moments.min};
  long double range = stats->moments.max - stats->moments.min;
  if (stats->kind == NUMBER_REAL) {
    histogram.width = range / BIN_LIMIT;
    histogram.bins = range > 0 ? BIN_LIMIT : 1;
  } else {
    histogram.width = ceill((range + 1) / BIN_LIMIT);
    histogram.bins = (int)(range / histogram.width) + 1;
  }
  return histogram;
}

bool histogram_compute(struct request *request, const struct tensor *tensor, int threads,
                       const struct stats *stats, struct histogram *histogram) {
  *histogram = choose_bins(stats);
  long double magnitude = MAX(-stats->moments.min, stats->moments.max);
  struct histogram_pass pass = {
      .histogram = histogram,
      .needs_exact = stats->kind != NUMBER_REAL && magnitude >= EXACT_INTEGER_LIMIT,
  };
  for (int bin = 0; bin < BIN_LIMIT; bin++)
    pass.starts[bin] =
        bin < histogram->bins ? (double)(histogram->min + bin * histogram->width) : INFINITY;
  struct scanner scanner = {
      .work = "making the histogram",
      .threads = threads,
      .result_size = sizeof histogram->counts,
      .visit = count_chunk,
      .merge = merge_block,
      .context = &pass,
  };
  for (int64_t number = 0; number < dense_parts_count(tensor) && request_ok(request); number++) {
    const struct tensor *part = dense_parts_get(request, tensor, number);
    const struct order *order = order_create(request, part, NULL, false);
    pass.repeats = order->repeats;
    scan_run(request, order, &scanner);
  }
  return request_ok(request);
}
