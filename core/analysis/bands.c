#include "analysis/bands.h"

#include "base/numbers.h"

#include <stdlib.h>

/* The rows that one position of each dimension has, from the whole tensor's down to 1. */
struct row_counts {
  int64_t shown[RANK_LIMIT + 1], stored[RANK_LIMIT + 1];
};

static void add_span(struct array *spans, int64_t first, int64_t end) {
  array_append(spans, &(struct row_span){.first = first, .end = end}, 1);
}

/* Adds the stored rows behind `rows`, which count within one position of the dimensions before `d`.
 * `base` is the first stored row of that position. */
static void project(const struct row_counts *counts, int d, struct row_span rows, int64_t base,
                    struct array *spans) {
  if (rows.end - rows.first == counts->shown[d]) {
    add_span(spans, base, base + counts->stored[d]);
    return;
  }
  int64_t inner = MAX(counts->shown[d + 1], 1);
  int64_t step = counts->stored[d] == counts->stored[d + 1] ? 0 : counts->stored[d + 1];
  int64_t first = rows.first / inner;
  int64_t last = (rows.end - 1) / inner;
  struct row_span head = {.first = rows.first % inner, .end = MIN(rows.end - first * inner, inner)};
  project(counts, d + 1, head, base + first * step, spans);
  if (last > first + 1)
    add_span(spans, base + (first + 1) * step, base + (last - 1) * step + counts->stored[d + 1]);
  if (last > first)
    project(counts, d + 1, (struct row_span){.end = rows.end - last * inner}, base + last * step,
            spans);
}

static void join_spans(struct array *spans) {
  struct row_span *items = spans->items;
  qsort(items, spans->count, sizeof *items, compare_words);
  size_t last = 0;
  for (size_t i = 1; i < spans->count; i++) {
    if (items[i].first <= items[last].end)
      items[last].end = MAX(items[last].end, items[i].end);
    else
      items[++last] = items[i];
  }
  spans->count = last + 1;
}

static void choose_cuts(struct arena *arena, struct bands *bands, int count) {
  struct array ends = array_create(arena, sizeof(int64_t));
  for (int band = 0; band < count; band++) {
    const struct row_span *spans = bands->spans[band].items;
    for (size_t i = 0; i < bands->spans[band].count; i++)
      array_append(&ends, (int64_t[]){spans[i].first, spans[i].end}, 2);
  }
  qsort(ends.items, ends.count, ends.item_size, compare_words);
  bands->cuts = ends.items;
  for (size_t i = 1; i < ends.count; i++)
    if (bands->cuts[i] != bands->cuts[bands->segment_count])
      bands->cuts[++bands->segment_count] = bands->cuts[i];
}

struct bands bands_create(struct arena *arena, const struct tensor *shown,
                          const struct tensor *stored, int64_t rows_per_band, int count) {
  int row_rank = MAX(shown->rank - 1, 0);
  struct row_counts counts = {0};
  counts.shown[row_rank] = counts.stored[row_rank] = 1;
  for (int d = row_rank - 1; d >= 0; d--) {
    counts.shown[d] = shown->sizes[d] * counts.shown[d + 1];
    counts.stored[d] = stored->sizes[d] * counts.stored[d + 1];
  }
  struct bands bands = {.spans = ARENA_NEW(arena, struct array, (size_t)count)};
  for (int band = 0; band < count; band++) {
    struct row_span rows = {.first = band * rows_per_band};
    rows.end = rows.first + MIN(rows_per_band, counts.shown[0] - rows.first);
    bands.spans[band] = array_create(arena, sizeof(struct row_span));
    project(&counts, 0, rows, 0, &bands.spans[band]);
    join_spans(&bands.spans[band]);
  }
  choose_cuts(arena, &bands, count);
  return bands;
}

int64_t bands_segment_of(const struct bands *bands, int64_t row) {
  int64_t low = 0;
  int64_t high = bands->segment_count;
  while (high - low > 1) {
    int64_t middle = (low + high) / 2;
    if (bands->cuts[middle] <= row)
      low = middle;
    else
      high = middle;
  }
  return low;
}
