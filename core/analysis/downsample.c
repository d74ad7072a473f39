#include "analysis/downsample.h"

#include "analysis/heat_map.h"
#include "analysis/image.h"
#include "analysis/order.h"
#include "tensor/shape.h"

#include <math.h>

enum { IMAGE_RANK = 3, CHANNELS_WITH_ALPHA = 4 };

/* Unless an image was asked for, a tensor with a shorter side than this is not taken for one. */
enum { SMALLEST_IMAGE_SIDE = 5 };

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

/* A copy in which each broadcast dimension has only its first position. */
static struct tensor *without_repeats(struct request *request, const struct tensor *view) {
  struct tensor *stored = tensor_copy(request, view);
  for (int d = 0; d < stored->rank; d++)
    if (order_only_repeats(stored, d))
      stored->sizes[d] = 1;
  return stored;
}

static int64_t divide_rounding_up(int64_t count, int64_t divisor) {
  return (count - 1) / divisor + 1;
}

static void choose_cells(struct request *request, const struct tensor *view, int most_across,
                         int most_down, struct picture *picture) {
  int across = picture->is_rgb ? 1 : view->rank - 1;
  int64_t columns = across >= 0 ? view->sizes[across] : 1;
  int64_t rows = picture->is_rgb ? view->sizes[0] : tensor_count(view) / columns;
  picture->columns_per_cell = divide_rounding_up(columns, most_across);
  picture->rows_per_cell = divide_rounding_up(rows, most_down);
  picture->width = (int)divide_rounding_up(columns, picture->columns_per_cell);
  picture->height = (int)divide_rounding_up(rows, picture->rows_per_cell);
  picture->cells =
      ARENA_NEW(request->arena, struct cell, (size_t)picture->width * (size_t)picture->height);
}

bool downsample(struct request *request, const struct tensor *tensor, enum picture_kind kind,
                int most_across, int most_down, struct scan_means means, struct picture *picture) {
  struct tensor *view = squeeze(request, tensor);
  bool is_rgb = arrange_as_image(view, kind);
  *picture = (struct picture){.is_rgb = is_rgb, .min = INFINITY, .max = -INFINITY};
  if (tensor_count(view) == 0)
    return request_refuse(request, "it has no elements to draw");
  if (kind == PICTURE_RGB && !is_rgb)
    return request_refuse(request,
                          "an image needs three dimensions, with 3 or 4 channels first or last");
  choose_cells(request, view, most_across, most_down, picture);
  if (is_rgb)
    image_draw(request, without_repeats(request, view), means, picture);
  else
    heat_map_draw(request, view, without_repeats(request, view), means, picture);
  return request_ok(request);
}
