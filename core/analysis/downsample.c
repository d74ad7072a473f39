#include "analysis/downsample.h"

#include "analysis/scan.h"
#include "base/numbers.h"
#include "tensor/shape.h"

#include <math.h>

enum { IMAGE_RANK = 3, CHANNELS_WITH_ALPHA = 4 };

/* Unless an image was asked for, a tensor with a shorter side than this is not taken for one. */
enum { SMALLEST_IMAGE_SIDE = 5 };

/* A tensor's elements, seen as rows of pixels. A heat map has one channel. */
struct grid {
  int64_t rows;
  int64_t columns;
  int64_t channels;
};

struct drawing_pass {
  struct picture *picture;
  struct grid grid;
};

static void add_value(struct picture *picture, struct cell *cell, int64_t channel, double value) {
  cell->has_nan |= isnan(value) != 0;
  cell->has_inf |= isinf(value) != 0;
  if (!isfinite(value) || channel >= CHANNEL_COUNT)
    return;
  picture->min = MIN(picture->min, value);
  picture->max = MAX(picture->max, value);
  cell->counts[channel]++;
  int64_t count = cell->counts[channel];
  double *kept = &cell->values[channel];
  if (picture->is_rgb)
    *kept += (value - *kept) / (double)count;
  else if (count == 1 || fabs(value) > fabs(*kept))
    *kept = value;
}

/* There is one thread, so all blocks share the picture and have no result of their own. */
static void draw_chunk(void *context, const struct chunk *chunk, void *result) {
  (void)result;
  const struct drawing_pass *pass = context;
  const struct grid *grid = &pass->grid;
  struct picture *picture = pass->picture;
  double values[CHUNK_LIMIT];
  int64_t positions[CHUNK_LIMIT];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, values);
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  for (size_t i = 0; i < chunk->count; i++) {
    int64_t pixel = positions[i] / grid->channels;
    int64_t channel = positions[i] % grid->channels;
    int64_t x = pixel % grid->columns / picture->columns_per_cell;
    int64_t y = pixel / grid->columns / picture->rows_per_cell;
    add_value(picture, &picture->cells[y * picture->width + x], channel, values[i]);
  }
}

/* A copy without the dimensions of size 1. */
static struct tensor *squeeze(struct request *request, const struct tensor *tensor) {
  int sources[RANK_LIMIT];
  int rank = 0;
  for (int d = 0; d < tensor->rank; d++)
    if (tensor->sizes[d] != 1)
      sources[rank++] = d;
  struct tensor *view = tensor_copy(request, tensor);
  tensor_arrange(view, rank, sources);
  return view;
}

static bool is_image_shape(int64_t height, int64_t width, int64_t channels, int64_t least_side) {
  return (channels == CHANNEL_COUNT || channels == CHANNELS_WITH_ALPHA) && height >= least_side &&
         width >= least_side;
}

/* Returns whether the view is to be drawn as an image. If so, its channels are now last. */
static bool arrange_as_image(struct tensor *view, enum picture_kind kind) {
  static const int CHANNELS_LAST[IMAGE_RANK] = {1, 2, 0};
  if (kind == PICTURE_HEAT || view->rank != IMAGE_RANK)
    return false;
  int64_t least_side = kind == PICTURE_RGB ? 1 : SMALLEST_IMAGE_SIDE;
  const int64_t *sizes = view->sizes;
  if (is_image_shape(sizes[1], sizes[2], sizes[0], least_side)) {
    tensor_arrange(view, IMAGE_RANK, CHANNELS_LAST);
    return true;
  }
  return is_image_shape(sizes[0], sizes[1], sizes[2], least_side);
}

/* The dimension that runs across the picture, or -1 for a single element. */
static int column_dimension(const struct tensor *view, bool is_rgb) {
  return is_rgb ? view->rank - 2 : view->rank - 1;
}

static struct grid grid_of(const struct tensor *view, bool is_rgb) {
  int across = column_dimension(view, is_rgb);
  struct grid grid = {
      .columns = across >= 0 ? view->sizes[across] : 1,
      .channels = is_rgb ? view->sizes[view->rank - 1] : 1,
  };
  grid.rows = tensor_count(view) / grid.columns / grid.channels;
  return grid;
}

/* A broadcast dimension looks the same however long it is, so only its start need be read. */
static void shorten_repeats(struct tensor *view, bool is_rgb, int most_across, int most_down) {
  int across = column_dimension(view, is_rgb);
  for (int d = 0; d <= across; d++) {
    int most = d == across ? most_across : most_down;
    if (order_only_repeats(view, d))
      view->sizes[d] = MIN(view->sizes[d], most);
  }
}

static int64_t divide_rounding_up(int64_t count, int64_t divisor) {
  return (count - 1) / divisor + 1;
}

bool downsample(struct request *request, const struct tensor *tensor, enum picture_kind kind,
                int most_across, int most_down, struct picture *picture) {
  struct tensor *view = squeeze(request, tensor);
  bool is_rgb = arrange_as_image(view, kind);
  *picture = (struct picture){.is_rgb = is_rgb, .min = INFINITY, .max = -INFINITY};
  if (tensor_count(view) == 0)
    return request_refuse(request, "it has no elements to draw");
  if (kind == PICTURE_RGB && !is_rgb)
    return request_refuse(request,
                          "an image needs three dimensions, with 3 or 4 channels first or last");

  struct grid whole = grid_of(view, is_rgb);
  shorten_repeats(view, is_rgb, most_across, most_down);
  struct grid drawn = grid_of(view, is_rgb);
  picture->columns_per_cell = divide_rounding_up(drawn.columns, most_across);
  picture->rows_per_cell = divide_rounding_up(drawn.rows, most_down);
  picture->width = (int)divide_rounding_up(drawn.columns, picture->columns_per_cell);
  picture->height = (int)divide_rounding_up(drawn.rows, picture->rows_per_cell);
  picture->cells =
      ARENA_NEW(request->arena, struct cell, (size_t)picture->width * (size_t)picture->height);

  struct drawing_pass pass = {.picture = picture, .grid = drawn};
  struct scanner scanner = {.work = "drawing", .threads = 1, .visit = draw_chunk, .context = &pass};
  scan_run(request, order_create(request, view, NULL, true), &scanner);

  /* The cells also stand for the repeats that were not read. */
  if (whole.columns != drawn.columns)
    picture->columns_per_cell = divide_rounding_up(whole.columns, picture->width);
  if (whole.rows != drawn.rows)
    picture->rows_per_cell = divide_rounding_up(whole.rows, picture->height);
  return request_ok(request);
}
