#include "analysis/figures.h"
#include "analysis/histogram.h"
#include "command/command.h"
#include "render/forms/analyses.h"

static const char *label_of(struct arena *arena, const struct stats *stats,
                            const struct histogram *histogram, int bin) {
  long double start = histogram->starts[bin] + 0.0; /* which turns -0.0 into 0.0 */
  if (stats->kind != NUMBER_REAL)
    return number_text(arena, stats->kind, stats_extreme(stats, start));
  return arena_format(arena, "%.*Lg", digits_to_resolve(start, histogram->width / 2), start);
}

static bool add_bins(struct invocation *invocation, const struct tensor *tensor,
                     const struct stats *stats) {
  struct histogram histogram;
  if (!histogram_compute(invocation->request, tensor, command_means(invocation), stats, &histogram))
    return false;
  struct result *bins = result_add_list(result_details(invocation->result), "bins");
  for (int i = 0; i < histogram.bins; i++) {
    struct result *bin = result_add_record(bins, NULL);
    result_add_text(bin, "from", label_of(bin->arena, stats, &histogram, i));
    result_add_integer(bin, "count", histogram.counts[i]);
  }
  return true;
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  const struct tensor *tensor = command_tensor(invocation, invocation->arguments);
  struct stats stats;
  if (!tensor || !stats_compute(request, tensor, command_means(invocation), &stats))
    return false;
  figures_describe(request, invocation->result, tensor, &stats);
  result_add_tensor(result_details(invocation->result), "tensor", tensor);
  /* JSON has no histogram, and so is spared the second pass. */
  if (command_has(invocation, OPTION(JSON)) || stats.moments.finite == 0)
    return true;
  return add_bins(invocation, tensor, &stats);
}

const struct command stats_command = {
    .name = "stats",
    .arguments = "EXPR",
    .summary = "Count NaNs, infinities and zeros, and give the range, mean and spread",
    .details =
        "min, max, mean and std cover the finite values; std divides by n - 1. first_nan is the\n"
        "first in index order. The text form adds a histogram, which takes a second pass.",
    .options = OPTION(JSON) | OPTION(THREADS) | READING_OPTIONS,
    .run = run,
    .form = form_stats,
};
