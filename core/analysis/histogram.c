#include "analysis/histogram.h"

#include "analysis/keys.h"
#include "analysis/scan.h"
#include "base/numbers.h"
#include "tensor/blocks.h"

#include <float.h>
#include <math.h>

_Static_assert(KEY_BOUND_COUNT == BIN_LIMIT + 1, "a kernel counts the keys above every edge");

struct histogram_pass {
  struct histogram *histogram;
  struct key_space keys;
  /* The last key before each bin, and then the last finite one. */
  int64_t edges[KEY_BOUND_COUNT];
  bool starts_at_least_key; /* so there is none before the first bin */
  bool needs_exact;         /* a magnitude is too large for a double */
  int64_t repeats;
};

/* How many elements have reached each bin, and then how many have passed the last. */
struct reached {
  int64_t counts[KEY_BOUND_COUNT];
};

static int bin_of(const struct histogram *histogram, long double value) {
  int bin = 0;
  while (bin + 1 < histogram->bins && value >= histogram->starts[bin + 1])
    bin++;
  return bin;
}

static void count_exactly(const struct histogram *histogram, const struct chunk *chunk,
                          struct reached *reached) {
  for (size_t i = 0; i < chunk->count; i++) {
    long double value = number_real(chunk->dtypes[0]->kind, chunk_element(chunk, 0, i));
    for (int bin = isfinite(value) ? bin_of(histogram, value) : -1; bin >= 0; bin--)
      reached->counts[bin]++;
  }
}

static void count_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct histogram_pass *pass = context;
  struct reached *reached = result;
  if (pass->needs_exact) {
    count_exactly(pass->histogram, chunk, reached);
    return;
  }
  double magnitudes[CHUNK_LIMIT];
  int64_t before = reached->counts[0];
  pass->keys.kernels->count_above(pass->keys.coding, chunk_keyed_bytes(chunk, magnitudes),
                                  chunk->count, pass->edges, reached->counts);
  if (pass->starts_at_least_key)
    reached->counts[0] = before + (int64_t)chunk->count;
}

static void merge_counts(void *context, void *result) {
  struct histogram_pass *pass = context;
  const int64_t *counts = ((const struct reached *)result)->counts;
  for (int bin = 0; bin < pass->histogram->bins; bin++)
    pass->histogram->counts[bin] += (counts[bin] - counts[bin + 1]) * pass->repeats;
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

static void bin_counted_bytes(const struct stats *stats, struct histogram *histogram) {
  for (int byte = 0; byte < BYTE_VALUES; byte++) {
    double value;
    dtype_decode_reals(stats->counted, &(uint8_t){(uint8_t)byte}, 1, &value);
    if (isfinite(value))
      histogram->counts[bin_of(histogram, value)] += stats->byte_counts[byte];
  }
}

static void choose_edges(struct histogram_pass *pass) {
  const struct key_space *keys = &pass->keys;
  pass->starts_at_least_key = keys->least_finite == keys->least;
  pass->edges[0] = pass->starts_at_least_key ? keys->least : keys->least_finite - 1;
  for (int bin = 1; bin < KEY_BOUND_COUNT; bin++)
    pass->edges[bin] = bin < pass->histogram->bins
                           ? keys_last_below(keys, pass->histogram->starts[bin])
                           : keys->greatest_finite;
}

bool histogram_compute(struct request *request, const struct tensor *tensor,
                       struct scan_means means, const struct stats *stats,
                       struct histogram *histogram) {
  *histogram = choose_bins(stats);
  if (stats->counted) {
    bin_counted_bytes(stats, histogram);
    return request_ok(request);
  }
  struct histogram_pass pass = {.histogram = histogram,
                                .needs_exact = stats->moments.max > DBL_MAX};
  struct scanner scanner = {
      .work = "making the histogram",
      .threads = means.threads,
      .result_size = sizeof(struct reached),
      .visit = count_chunk,
      .merge = merge_counts,
      .context = &pass,
  };
  for (int64_t number = 0; number < dense_parts_count(tensor) && request_ok(request); number++) {
    const struct tensor *part = dense_parts_get(request, tensor, number);
    const struct order *order = order_create(request, part, NULL);
    if (number == 0) { /* all the parts have one dtype */
      pass.keys = keys_of(blocks_dtype(part), kernels_chosen(means));
      choose_edges(&pass);
    }
    pass.repeats = order->repeats;
    scan_run(request, order, &scanner);
  }
  return request_ok(request);
}
