#include "analysis/histogram.h"

#include "analysis/scan.h"
#include "base/numbers.h"

#include <math.h>

struct pass {
  struct histogram *histogram;
  double starts[BIN_LIMIT];
  bool needs_exact; /* the bins lie where doubles cannot tell integers apart */
  int64_t repeats;
};

static void visit(void *context, const struct chunk *chunk, void *result) {
  const struct pass *pass = context;
  const struct histogram *histogram = pass->histogram;
  const struct dtype *dtype = chunk->dtypes[0];
  int64_t *counts = result;
  double values[CHUNK_LIMIT];
  dtype_decode_reals(dtype, chunk->bytes[0], chunk->count, values);
  for (size_t i = 0; i < chunk->count; i++) {
    if (!isfinite(values[i]))
      continue;
    if (pass->needs_exact) {
      long double exact =
          number_real(dtype->kind, dtype_decode(dtype, (const int64_t *)chunk->bytes[0] + i));
      /* Clamped, because shared memory may have changed since the first pass. */
      counts[(int)fminl(fmaxl((exact - histogram->min) / histogram->width, 0),
                        histogram->bins - 1)]++;
      continue;
    }
    int bin = 0;
    for (int edge = 1; edge < BIN_LIMIT; edge++)
      bin += values[i] >= pass->starts[edge];
    counts[bin]++;
  }
}

static void merge(void *context, const void *result) {
  struct pass *pass = context;
  for (int bin = 0; bin < pass->histogram->bins; bin++)
    pass->histogram->counts[bin] += ((const int64_t *)result)[bin] * pass->repeats;
}

bool histogram_compute(struct target *target, const struct tensor *tensor, int threads,
                       const struct stats *stats, struct histogram *histogram) {
  long double min = stats->moments.min, range = stats->moments.max - min;
  *histogram = (struct histogram){range > 0 ? BIN_LIMIT : 1, min, .width = range / BIN_LIMIT};
  if (stats->kind != NUMBER_REAL) {
    histogram->width = ceill((range + 1) / BIN_LIMIT);
    histogram->bins = (int)(range / histogram->width) + 1;
  }
  struct pass pass = {histogram, .needs_exact = stats->kind != NUMBER_REAL &&
                                                MAX(-min, stats->moments.max) >= 0x1p53};
  for (int bin = 0; bin < BIN_LIMIT; bin++)
    pass.starts[bin] = bin < histogram->bins ? (double)(min + bin * histogram->width) : INFINITY;
  for (int64_t number = 0; number < pieces_count(tensor) && target_ok(target); number++) {
    const struct order *order =
        order_create(target, pieces_get(target, tensor, number), NULL, false);
    pass.repeats = order->repeats;
    scan_run(target, order,
             &(struct scanner){"making the histogram", threads, sizeof histogram->counts, visit,
                               merge, &pass});
  }
  return target_ok(target);
}
