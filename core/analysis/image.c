/* A sum depends on its order, so each cell is left to one thread. The threads take strips of cells,
 * which are rows, or columns if the image is stored that way. */
#include "analysis/image.h"

#include "analysis/decoder.h"
#include "analysis/scan.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "tensor/blocks.h"
#include "tensor/shape.h"

#include <math.h>
#include <stdlib.h>

enum { ACROSS_STRIPS, ALONG_STRIPS, CHANNELS, IMAGE_RANK };

/* What is worth a thread. */
enum { TASK_ELEMENTS = 1 << 16 };

struct side {
  int64_t pixels_per_cell;
  int64_t cell_count, stored_cell_count;
  int64_t cell_step; /* in the picture's `cells` */
};

struct extremes {
  double min, max;
};

struct image_pass {
  struct tensor *view; /* with its dimensions as above */
  struct side sides[2];
  struct decoder decoder;
  double scale; /* a power of two, small enough that no cell's sum overflows */
  struct picture *picture;
  struct extremes *extremes; /* of each strip */
};

/* One cell, while it is being summed. */
struct mixture {
  double sums[CHANNEL_COUNT + 1];
  int64_t nonfinite_counts[CHANNEL_COUNT + 1];
  bool has_nan, has_inf;
};

struct strip_pass {
  const struct image_pass *image;
  struct mixture *mixtures;
  struct extremes extremes;
};

static void mix_line(struct strip_pass *pass, const struct line *line, const double *values) {
  const struct image_pass *image = pass->image;
  int64_t channels = image->view->sizes[CHANNELS];
  int64_t length = image->view->sizes[ALONG_STRIPS];
  int64_t per_cell = image->sides[ALONG_STRIPS].pixels_per_cell;
  int64_t channel = line->position % channels;
  int64_t pixel = line->position / channels % length;
  int64_t channel_step = line->step % channels;
  int64_t pixel_step = line->step / channels % length;
  struct mixture *mixture = pass->mixtures;
  int64_t cell_start = 0;
  struct extremes extremes = pass->extremes;
  for (int64_t i = 0; i < line->count; i++) {
    if (pixel >= length)
      pixel -= length;
    if (pixel < cell_start || pixel - cell_start >= per_cell) {
      mixture = &pass->mixtures[pixel / per_cell];
      cell_start = pixel - pixel % per_cell;
    }
    double value = values[i];
    if (!isfinite(value)) {
      mixture->nonfinite_counts[channel]++;
      mixture->has_nan |= isnan(value) != 0;
      mixture->has_inf |= isinf(value) != 0;
    } else if (channel < CHANNEL_COUNT) {
      mixture->sums[channel] += value * image->scale;
      extremes.min = MIN(extremes.min, value);
      extremes.max = MAX(extremes.max, value);
    }
    channel += channel_step;
    pixel += pixel_step;
    if (channel == channels) {
      channel = 0;
      pixel++;
    }
  }
  pass->extremes = extremes;
}

static void mix_chunk(void *context, const struct chunk *chunk, void *result) {
  (void)result;
  struct strip_pass *pass = context;
  double values[CHUNK_LIMIT];
  decoder_run(&pass->image->decoder, chunk->bytes[0], chunk->count, values);
  struct lines lines;
  struct line line;
  chunk_lines(chunk, &lines);
  while (lines_next(&lines, &line))
    mix_line(pass, &line, values + line.offset);
}

static int64_t pixels_in_cell(const struct image_pass *pass, int side, int64_t cell) {
  int64_t per_cell = pass->sides[side].pixels_per_cell;
  return MIN(per_cell, pass->view->sizes[side] - cell * per_cell);
}

static struct cell cell_of(const struct strip_pass *pass, const struct mixture *mixture,
                           int64_t pixels) {
  struct cell cell = {.has_nan = mixture->has_nan, .has_inf = mixture->has_inf};
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    int stored = pass->image->view->sizes[CHANNELS] > 1 ? channel : 0;
    int64_t count = pixels - mixture->nonfinite_counts[stored];
    double mean = mixture->sums[stored] / (double)count / pass->image->scale;
    if (count > 0) /* rounding must not take it off the scale */
      cell.values[channel] = MIN(MAX(mean, pass->extremes.min), pass->extremes.max);
  }
  return cell;
}

static void draw_strip(struct request *request, void *context, int worker, int64_t strip) {
  (void)worker;
  const struct image_pass *image = context;
  const struct side *across = &image->sides[ACROSS_STRIPS];
  const struct side *along = &image->sides[ALONG_STRIPS];
  WITH_SCRATCH(request);
  struct tensor *view = tensor_copy(request, image->view);
  tensor_narrow(view, ACROSS_STRIPS, strip * across->pixels_per_cell,
                pixels_in_cell(image, ACROSS_STRIPS, strip));
  struct strip_pass pass = {
      .image = image,
      .mixtures = ARENA_NEW(request->arena, struct mixture, (size_t)along->stored_cell_count),
      .extremes = {.min = INFINITY, .max = -INFINITY}};
  struct scanner scanner = {.work = "drawing", .threads = 1, .visit = mix_chunk, .context = &pass};
  struct progress_part outer_part = request->part;
  request_set_inner_part(request, outer_part, (size_t)strip, (size_t)across->stored_cell_count);
  scan_run(request, order_create(request, view, NULL), &scanner);
  request->part = outer_part;
  struct cell *cells = &image->picture->cells[strip * across->cell_step];
  for (int64_t i = 0; i < along->cell_count; i++) {
    int64_t stored = MIN(i, along->stored_cell_count - 1);
    int64_t pixels = view->sizes[ACROSS_STRIPS] * pixels_in_cell(image, ALONG_STRIPS, stored);
    cells[i * along->cell_step] = cell_of(&pass, &pass.mixtures[stored], pixels);
  }
  image->extremes[strip] = pass.extremes;
}

static void plan_strips(struct request *request, const struct tensor *stored,
                        struct image_pass *pass) {
  const struct picture *picture = pass->picture;
  struct side rows = {.pixels_per_cell = picture->rows_per_cell,
                      .cell_count = picture->height,
                      .stored_cell_count = stored->sizes[0] > 1 ? picture->height : 1,
                      .cell_step = picture->width};
  struct side columns = {.pixels_per_cell = picture->columns_per_cell,
                         .cell_count = picture->width,
                         .stored_cell_count = stored->sizes[1] > 1 ? picture->width : 1,
                         .cell_step = 1};
  const int64_t *strides = stored->place.direct.strides;
  bool is_by_rows = llabs(strides[0]) >= llabs(strides[1]);
  pass->sides[ACROSS_STRIPS] = is_by_rows ? rows : columns;
  pass->sides[ALONG_STRIPS] = is_by_rows ? columns : rows;
  pass->view = tensor_copy(request, stored);
  if (!is_by_rows)
    tensor_arrange(pass->view, IMAGE_RANK, (const int[]){1, 0, 2});
  double area = (double)pixels_in_cell(pass, 0, 0) * (double)pixels_in_cell(pass, 1, 0);
  pass->scale = exp2(-ceil(log2(area)));
}

void image_draw(struct request *request, const struct tensor *stored, struct scan_means means,
                struct picture *picture) {
  WITH_SCRATCH(request);
  struct image_pass pass = {.picture = picture};
  plan_strips(request, stored, &pass);
  decoder_init(&pass.decoder, blocks_dtype(stored), kernels_chosen(means));
  const struct side *across = &pass.sides[ACROSS_STRIPS];
  const struct side *along = &pass.sides[ALONG_STRIPS];
  pass.extremes = ARENA_NEW(request->arena, struct extremes, (size_t)across->stored_cell_count);
  struct job job = {
      .work = "drawing", .total = across->stored_cell_count, .run = draw_strip, .context = &pass};
  int workers = tensor_is_direct(stored)
                    ? workers_count(means.threads, tensor_count(stored) / TASK_ELEMENTS)
                    : 1;
  workers_run(request, &job, (int)MIN(workers, job.total), 0, job.total);
  for (int64_t strip = 0; strip < job.total; strip++) {
    picture->min = MIN(picture->min, pass.extremes[strip].min);
    picture->max = MAX(picture->max, pass.extremes[strip].max);
  }
  for (int64_t strip = job.total; strip < across->cell_count; strip++)
    for (int64_t i = 0; i < along->cell_count; i++)
      picture->cells[strip * across->cell_step + i * along->cell_step] =
          picture->cells[i * along->cell_step];
}
