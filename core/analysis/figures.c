#include "analysis/figures.h"

#include "result/describe.h"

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
    result_add_real(record, "mean", (double)moments->mean);
  } else {
    result_add_null(record, "min");
    result_add_null(record, "max");
    result_add_null(record, "mean");
  }
  if (moments->finite > 1)
    result_add_real(record, "std", stats_deviation(stats));
  else
    result_add_null(record, "std");
  result_add_text(record, "covers", dense_parts_remark(tensor));
}
