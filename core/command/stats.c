#include "analysis/histogram.h"
#include "base/numbers.h"
#include "command/show.h"
#include "command/subject.h"
#include "render/header.h"
#include "render/report.h"

#include <inttypes.h>
#include <stdio.h>

enum { BAR_WIDTH = 40 };

static json_object *report_stats(struct request *request, const struct tensor *tensor,
                                 const struct stats *stats) {
  struct arena *arena = &request->target->arena;
  const struct moments *moments = &stats->moments;
  json_object *report = json_object_new_object();
  json_object_object_add(report, "count",
                         json_object_new_int64(moments->finite + moments->nan + moments->inf));
  json_object_object_add(report, "nan", json_object_new_int64(moments->nan));
  json_object_object_add(report, "inf", json_object_new_int64(moments->inf));
  json_object_object_add(report, "zeros", json_object_new_int64(moments->zeros));
  json_object_object_add(report, "first_nan",
                         moments->nan ? request_report_index(request, tensor, stats->first_nan)
                                      : NULL);
  json_object_object_add(report, "min",
                         moments->finite
                             ? report_number(arena, stats->kind, stats_extreme(stats, moments->min))
                             : NULL);
  json_object_object_add(report, "max",
                         moments->finite
                             ? report_number(arena, stats->kind, stats_extreme(stats, moments->max))
                             : NULL);
  json_object_object_add(report, "mean",
                         moments->finite ? json_real(arena, (double)moments->mean) : NULL);
  json_object_object_add(report, "std",
                         moments->finite > 1 ? json_real(arena, stats_deviation(stats)) : NULL);
  json_object_object_add(report, "covers", json_string(pieces_remark(tensor)));
  return report;
}

static void add_histogram(struct request *request, const struct stats *stats,
                          const struct histogram *histogram) {
  struct text *text = &request->output;
  int64_t most = 1;
  for (int bin = 0; bin < histogram->bins; bin++)
    most = MAX(most, histogram->counts[bin]);
  int digits = snprintf(NULL, 0, "%" PRId64, most);
  text_format(text, "\n\n%14s  %*s", "from", digits, "n");
  for (int bin = 0; bin < histogram->bins; bin++) {
    int64_t count = histogram->counts[bin];
    text_format(text, "\n%14s  %*" PRId64 "%s",
                show_figure(text->arena, stats->kind,
                            stats_extreme(stats, histogram->min + bin * histogram->width)),
                digits, count, count ? " #" : "");
    text_repeat(text, '#', (size_t)((double)count / (double)most * (BAR_WIDTH - 1)));
  }
}

static bool run(struct request *request) {
  struct target *target = request->target;
  const struct tensor *tensor = subject_tensor(request, request->arguments);
  struct stats stats;
  struct histogram histogram;
  if (!tensor || !stats_compute(target, tensor, request_threads(request), NULL, &stats))
    return false;
  AUTO_JSON json_object *report = report_stats(request, tensor, &stats);
  if (request_has(request, OPTION(JSON)))
    return request_report(request, report);
  header_add_start(&request->output, tensor, SIZE_MAX);
  request_report(request, report);
  if (stats.moments.finite &&
      histogram_compute(target, tensor, request_threads(request), &stats, &histogram))
    add_histogram(request, &stats, &histogram);
  return true;
}

const struct command stats_command = {
    "stats",
    "EXPR",
    "Count NaNs, infinities and zeros, and give the range, mean and spread",
    "min, max, mean and std cover the finite values; std divides by n - 1. first_nan is the first "
    "in\n"
    "index order. The text form adds a histogram, which takes a second pass.",
    OPTION(JSON) | OPTION(THREADS) | READING_OPTIONS,
    run};
