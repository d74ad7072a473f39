#include "analysis/histogram.h"

#include "analysis/scan.h"
#include "base/numbers.h"

#include <float.h>
#include <math.h>

struct histogram_pass {
  struct histogram *histogram;
  double starts[BIN_LIMIT]; /* of each bin; infinite for those that are not used */
  bool needs_exact;         /* doubles cannot hold the values, or tell them apart */
  int64_t repeats;
};

/* Counting the edges that a value has passed takes no branch, where a search would mispredict. */
static int bin_of(const struct histogram_pass *pass, double value) {
  int bin = 0;
  for (int edge = 1; edge < BIN_LIMIT; edge++)
    bin += value >= pass->starts[edge];
  return bin;
}

static int exact_bin_of(const struct histogram *histogram, const struct chunk *chunk, size_t i) {
  long double value = number_real(chunk->dtypes[0]->kind, chunk_element(chunk, 0, i));
  int bin = 0;
  for (int edge = 1; edge < histogram->bins; edge++)
    bin += value >= histogram->starts[edge];
  return bin;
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

/* A complex number's magnitude can be too large for a double, but not twice so. */
static long double round_to_double_precision(long double real) {
  return real > DBL_MAX ? 2.0L * (double)(real / 2) : (double)real;
}

static struct histogram choose_bins(const struct stats *stats) {
  const struct moments *moments = &stats->moments;
  long double range = moments->max - moments->min;
  bool is_real = stats->kind == NUMBER_REAL;
  struct histogram histogram = {.width =
                                    is_real ? range / BIN_LIMIT : ceill((range + 1) / BIN_LIMIT)};
  for (int i = 0; i < BIN_LIMIT; i++) {
    long double start = moments->min + i * histogram.width;
    if (is_real) /* between neighbouring doubles there is no room for a bin */
      start = round_to_double_precision(start);
    if (i == 0 || (start <= moments->max && start > histogram.starts[histogram.bins - 1]))
      histogram.starts[histogram.bins++] = start;
  }
  return histogram;
}

bool histogram_compute(struct request *request, const struct tensor *tensor, int threads,
                       const struct stats *stats, struct histogram *histogram) {
  *histogram = choose_bins(stats);
  long double magnitude = MAX(-stats->moments.min, stats->moments.max);
  struct histogram_pass pass = {
      .histogram = histogram,
      .needs_exact =
          stats->kind == NUMBER_REAL ? magnitude > DBL_MAX : magnitude >= EXACT_INTEGER_LIMIT,
  };
  for (int bin = 0; bin < BIN_LIMIT; bin++)
    pass.starts[bin] = bin < histogram->bins ? (double)histogram->starts[bin] : INFINITY;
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
