#include "analysis/figures.h"

#include "result/describe.h"

#include <float.h>

void figures_describe(struct request *request, struct result *record, const struct tensor *tensor,
                      const struct stats *stats) {
  const struct moments *moments = &stats->moments;
  result_add_integer(record, "count", moments->finite + moments->nan + moments->inf);
  result_add_integer(record, "nan", moments->nan);
  result_add_integer(record, "inf", moments->inf);
  result_add_integer(record, "zeros", moments->zeros);
  describe_index(request, record, "first_nan", tensor, moments->nan ? &stats->first_nan : NULL);
  if (moments->finite > 0) {
    result_add_number(record, "min", stats->kind, stats_extreme(stats, moments->min));
    result_add_number(record, "max", stats->kind, stats_extreme(stats, moments->max));
    result_add_real(record, "mean", stats_mean(stats));
  } else {
    result_add_null(record, "min");
    result_add_null(record, "max");
    result_add_null(record, "mean");
  }
  if (moments->finite > 1)
    result_add_real(record, "std", stats_deviation(stats));
  else
    result_add_null(record, "std");
  if (moments->finite > 0 && moments->max > DBL_MAX)
    request_add_note(request,
                     "a finite value's magnitude is too large for a float64, and shows as inf");
  result_add_text(record, "covers", dense_parts_remark(tensor));
}
