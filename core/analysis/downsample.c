#include "analysis/downsample.h"

#include "analysis/scan.h"
#include "base/numbers.h"
#include "tensor/shape.h"

#include <math.h>

enum { WITH_ALPHA = 4, SMALLEST_IMAGE = 5 };

struct pass {
  struct picture *picture;
  int64_t columns, channels;
};

static void add_value(struct picture *picture, struct cell *cell, int64_t channel, double value) {
  cell->has_nan |= isnan(value) != 0;
  cell->has_inf |= isinf(value) != 0;
  if (!isfinite(value) || channel >= CHANNEL_COUNT)
    return;
  picture->min = MIN(picture->min, value);
  picture->max = MAX(picture->max, value);
  double *kept = &cell->values[channel];
  int64_t count = ++cell->counts[channel];
  if (picture->is_rgb)
    *kept += (value - *kept) / (double)count;
  else if (count == 1 || fabs(value) > fabs(*kept))
    *kept = value;
}

/* There is one thread, so all blocks share the picture. */
static void visit(void *context, const struct chunk *chunk, void *unused) {
  (void)unused;
  const struct pass *pass = context;
  struct picture *picture = pass->picture;
  double values[CHUNK_LIMIT];
  int64_t positions[CHUNK_LIMIT];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, values);
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  for (size_t i = 0; i < chunk->count; i++) {
    int64_t pixel = positions[i] / pass->channels;
    int64_t x = pixel % pass->columns / picture->columns_per_cell,
            y = pixel / pass->columns / picture->rows_per_cell;
    add_value(picture, &picture->cells[y * picture->width + x], positions[i] % pass->channels,
              values[i]);
  }
}

static bool has_channels(const struct tensor *view, int d, int64_t least_side) {
  return view->rank == 3 && (view->sizes[d] == CHANNEL_COUNT || view->sizes[d] == WITH_ALPHA) &&
         view->sizes[1] >= least_side && view->sizes[2 - d] >= least_side;
}

bool downsample(struct target *target, const struct tensor *tensor, enum picture_kind kind,
                int most_across, int most_down, struct picture *picture) {
  struct tensor *view = tensor_copy(target, tensor);
  int sources[RANK_LIMIT], rank = 0;
  for (int d = 0; d < tensor->rank; d++)
    if (tensor->sizes[d] != 1)
      sources[rank++] = d;
  tensor_arrange(view, rank, sources);
  int64_t least_side = kind == PICTURE_RGB ? 1 : SMALLEST_IMAGE;
  if (kind != PICTURE_HEAT && has_channels(view, 0, least_side))
    tensor_arrange(view, 3, (int[]){1, 2, 0});
  *picture = (struct picture){kind != PICTURE_HEAT && has_channels(view, 2, least_side),
                              .min = INFINITY, .max = -INFINITY};
  if (tensor_count(view) == 0)
    return target_refuse(target, "it has no elements to draw");
  if (kind == PICTURE_RGB && !picture->is_rgb)
    return target_refuse(target,
                         "an image needs three dimensions, with 3 or 4 channels first or last");

  /* A broadcast dimension looks the same however long it is. */
  int across = rank - 1 - picture->is_rgb;
  int64_t columns = across >= 0 ? view->sizes[across] : 1,
          channels = picture->is_rgb ? view->sizes[2] : 1;
  int64_t rows = tensor_count(view) / columns / channels;
  for (int d = 0; d <= across; d++)
    if (order_only_repeats(view, d))
      view->sizes[d] = MIN(view->sizes[d], d == across ? most_across : most_down);
  struct pass pass = {picture, across >= 0 ? view->sizes[across] : 1, channels};
  int64_t drawn_rows = tensor_count(view) / pass.columns / channels;
  picture->columns_per_cell = (pass.columns - 1) / most_across + 1;
  picture->rows_per_cell = (drawn_rows - 1) / most_down + 1;
  picture->width = (int)((pass.columns - 1) / picture->columns_per_cell + 1);
  picture->height = (int)((drawn_rows - 1) / picture->rows_per_cell + 1);
  picture->cells =
      ARENA_NEW(&target->arena, struct cell, (size_t)picture->width * (size_t)picture->height);
  scan_run(target, order_create(target, view, NULL, true),
           &(struct scanner){"drawing", 1, 0, visit, NULL, &pass});
  if (columns != pass.columns)
    picture->columns_per_cell = (columns - 1) / picture->width + 1;
  if (rows != drawn_rows)
    picture->rows_per_cell = (rows - 1) / picture->height + 1;
  return target_ok(target);
}
