/* A tensor's statistics as a part of a result. */
#pragma once

#include "analysis/stats.h"
#include "result/result.h"

/* Adds `count`, `nan`, `inf`, `zeros`, `first_nan`, `min`, `max`, `mean`, `std` and `covers`. One
 * that does not apply is null. `stats` must be what stats_compute gave for the tensor. */
void figures_describe(struct request *request, struct result *record, const struct tensor *tensor,
                      const struct stats *stats);
