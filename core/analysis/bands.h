/* A row of a heat map's cells stands for a band of the tensor's rows, which are the positions of
 * all its dimensions but the last. A broadcast tensor has fewer rows stored than it shows, and one
 * of those may be in many bands. So the stored rows are cut into segments, such that each band is
 * made of whole ones. With no broadcast, the segments are the bands. */
#pragma once

#include "base/array.h"
#include "tensor/tensor.h"

struct row_span {
  int64_t first, end;
};

struct bands {
  int64_t *cuts; /* the first stored row of each segment, and then the number of stored rows */
  int64_t segment_count;
  struct array *spans; /* for each band, the struct row_span of stored rows that it shows */
};

/* `stored` is `shown` with a size of 1 for each dimension that only repeats. Each of `count` bands
 * has `rows_per_band` rows, but for the last. The result is in `arena`. */
struct bands bands_create(struct arena *arena, const struct tensor *shown,
                          const struct tensor *stored, int64_t rows_per_band, int count);

/* Returns the segment that a stored row is in. */
int64_t bands_segment_of(const struct bands *bands, int64_t row);
