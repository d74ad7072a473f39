/* A cell may have only a few elements of each row, which is too few for vector instructions. So a
 * thread first folds whole lines onto each other, for as long as they cross the same cells, and
 * only then shares the result out among those. */
#include "analysis/heat_map.h"

#include "analysis/bands.h"
#include "analysis/keys.h"
#include "analysis/scan.h"
#include "base/numbers.h"
#include "tensor/blocks.h"

#include <math.h>
#include <stdatomic.h>

/* Short lines are folded several at a time. A line that is too long has long runs in each cell, and
 * each of those is folded onto itself. */
enum { FEWEST_PLACES = 1024, LONGEST_FOLDED_LINE = 1 << 15 };

enum { MARK_NUMBER = 2 * MARK_SET_ASIDE };

/* What all threads know of one segment's part of a column of cells. It starts as zeros, so the keys
 * are kept as their distances from the ends, which only grow. */
struct patch {
  atomic_uint_fast64_t low_depth, high_height;
  atomic_int marks;
};

struct heat_pass {
  struct key_space keys;
  struct key_folding folding;
  struct bands bands;
  int64_t columns, columns_per_cell, width; /* as stored */
  struct patch *patches;                    /* segment by segment */

  bool runs_across;    /* the elements that follow each other in memory are those of a row */
  int64_t line_length; /* of what is folded; 1 if that is runs within a cell */
  int64_t step;        /* between the positions of a line's elements */
  int64_t place_count; /* a multiple of `line_length` */
};

/* One thread's folds. Place N has elements that fall where the position
 * `origin + N % line_length * step` does. */
struct folder {
  struct key_folds folds;
  int64_t origin;
  int64_t first, end; /* the places that are in use */
};

/* An element's patch, and how many of its line's elements lie in that from it on. */
struct run {
  int64_t segment, x, count;
};

static struct run run_from(const struct heat_pass *pass, int64_t position) {
  int64_t row = position / pass->columns;
  int64_t column = position % pass->columns;
  struct run run = {.segment = bands_segment_of(&pass->bands, row),
                    .x = column / pass->columns_per_cell};
  if (pass->runs_across)
    run.count =
        MIN(pass->columns_per_cell - column % pass->columns_per_cell, pass->columns - column);
  else
    run.count = (pass->bands.cuts[run.segment + 1] - row - 1) / (pass->step / pass->columns) + 1;
  return run;
}

/* ---- Sharing out */

static void raise_to(atomic_uint_fast64_t *shared, uint_fast64_t value) {
  uint_fast64_t seen = *shared;
  while (seen < value && !atomic_compare_exchange_weak(shared, &seen, value))
    continue;
}

static void add_to_patch(struct patch *patch, struct key_fold fold) {
  int marks = (int)fold.marks;
  if (fold.low <= fold.high) {
    marks |= MARK_NUMBER;
    raise_to(&patch->low_depth, (uint64_t)INT64_MAX - (uint64_t)fold.low);
    raise_to(&patch->high_height, (uint64_t)fold.high - (uint64_t)INT64_MIN);
  }
  if (marks & ~patch->marks)
    patch->marks |= marks;
}

static void share_out(const struct heat_pass *pass, struct folder *folder) {
  const struct key_kernels *kernels = pass->keys.kernels;
  for (int64_t place = folder->first; place < folder->end;) {
    int64_t along = place % pass->line_length;
    struct run run = run_from(pass, folder->origin + along * pass->step);
    int64_t count = folder->end - place;
    if (pass->line_length > 1)
      count = MIN(count, MIN(run.count, pass->line_length - along));
    add_to_patch(&pass->patches[run.segment * pass->width + run.x],
                 kernels->join(folder->folds, (size_t)place, (size_t)count));
    place += count;
  }
  if (folder->first < folder->end)
    kernels->clear(folder->folds, (size_t)folder->first, (size_t)(folder->end - folder->first));
  folder->first = pass->place_count;
  folder->end = 0;
}

/* ---- Folding */

/* Elements that can all be folded with one origin. */
struct stretch {
  int64_t origin, place, count;
};

/* `along` is how far into its line of the walk the element at `position` is. */
static struct stretch stretch_from(const struct heat_pass *pass, int64_t position, int64_t along) {
  int64_t column = position % pass->columns;
  if (pass->line_length > 1 && !pass->runs_across)
    return (struct stretch){.origin =
                                position - along * pass->step - column % pass->columns_per_cell,
                            .place = along,
                            .count = pass->line_length - along};
  struct run run = run_from(pass, position);
  const int64_t *cuts = pass->bands.cuts + run.segment;
  if (pass->line_length > 1)
    return (struct stretch){.origin = cuts[0] * pass->columns,
                            .place = column,
                            .count = cuts[1] * pass->columns - position};
  return (struct stretch){.origin = cuts[0] * pass->columns + run.x * pass->columns_per_cell,
                          .count = run.count};
}

static void fold_stretch(const struct heat_pass *pass, struct folder *folder,
                         struct stretch stretch, const char *bytes) {
  if (stretch.origin != folder->origin)
    share_out(pass, folder);
  folder->origin = stretch.origin;
  while (stretch.count > 0) {
    int64_t count = MIN(stretch.count, pass->place_count - stretch.place);
    pass->keys.kernels->fold(folder->folds, (size_t)stretch.place, (size_t)count, bytes,
                             &pass->folding);
    folder->first = MIN(folder->first, stretch.place);
    folder->end = MAX(folder->end, stretch.place + count);
    bytes += count * pass->keys.dtype->size;
    stretch.count -= count;
    stretch.place = 0;
  }
}

static void fold_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct heat_pass *pass = context;
  double magnitudes[CHUNK_LIMIT];
  const char *bytes = chunk_keyed_bytes(chunk, magnitudes);
  int64_t along = chunk->first % pass->line_length;
  struct lines lines;
  struct line line;
  chunk_lines(chunk, &lines);
  for (; lines_next(&lines, &line); along = 0) {
    for (int64_t done = 0; done < line.count;) {
      struct stretch stretch = stretch_from(pass, line.position + done * line.step, along + done);
      stretch.count = MIN(stretch.count, line.count - done);
      fold_stretch(pass, result, stretch, bytes + (line.offset + done) * pass->keys.dtype->size);
      done += stretch.count;
    }
  }
}

static void start_folder(void *context, struct arena *arena, void *result) {
  const struct heat_pass *pass = context;
  struct folder *folder = result;
  folder->folds = keys_create_folds(&pass->keys, arena, (size_t)pass->place_count);
  pass->keys.kernels->clear(folder->folds, 0, (size_t)pass->place_count);
  folder->first = pass->place_count;
}

static void finish_folder(void *context, void *result) {
  share_out(context, result);
}

static void plan_lines(struct heat_pass *pass, const struct walk *walk) {
  int last = walk->rank - 1;
  pass->step = last >= 0 ? walk->weights[last] : 1;
  pass->runs_across = pass->step < pass->columns;
  int64_t length = last >= 0 ? walk->sizes[last] : 1;
  if (pass->runs_across)
    length = pass->columns;
  pass->line_length = length > LONGEST_FOLDED_LINE ? 1 : length;
  pass->place_count = MAX(FEWEST_PLACES / pass->line_length, 1) * pass->line_length;
}

/* ---- Cells */

/* A patch's figures, or those of several together. */
struct blend {
  uint64_t low_depth, high_height;
  int marks;
};

static void blend_segment(const struct heat_pass *pass, int64_t segment, struct blend *blends) {
  const struct patch *patches = &pass->patches[segment * pass->width];
  for (int64_t x = 0; x < pass->width; x++) {
    uint64_t low_depth = patches[x].low_depth;
    uint64_t high_height = patches[x].high_height;
    blends[x].low_depth = MAX(blends[x].low_depth, low_depth);
    blends[x].high_height = MAX(blends[x].high_height, high_height);
    blends[x].marks |= patches[x].marks;
  }
}

static struct cell cell_of(const struct heat_pass *pass, struct blend blend, bool prefers_low,
                           struct picture *picture) {
  struct cell cell = {.has_nan = (blend.marks & MARK_NAN) != 0,
                      .has_inf = (blend.marks & MARK_SET_ASIDE) != 0};
  if (!(blend.marks & MARK_NUMBER))
    return cell;
  double low = (double)keys_value(&pass->keys, (int64_t)((uint64_t)INT64_MAX - blend.low_depth));
  double high = (double)keys_value(&pass->keys, (int64_t)(blend.high_height + (uint64_t)INT64_MIN));
  picture->min = MIN(picture->min, low);
  picture->max = MAX(picture->max, high);
  bool is_low = fabs(low) == fabs(high) ? prefers_low : fabs(low) > fabs(high);
  cell.values[0] = is_low ? low : high;
  return cell;
}

static void fill_band(struct request *request, const struct heat_pass *pass, int band,
                      struct picture *picture) {
  WITH_SCRATCH(request);
  struct blend *blends = ARENA_NEW(request->arena, struct blend, (size_t)pass->width);
  const struct array *spans = &pass->bands.spans[band];
  for (size_t i = 0; i < spans->count; i++) {
    struct row_span span = ((const struct row_span *)spans->items)[i];
    for (int64_t segment = bands_segment_of(&pass->bands, span.first);
         pass->bands.cuts[segment] < span.end; segment++)
      blend_segment(pass, segment, blends);
  }
  struct cell *cells = &picture->cells[(size_t)band * (size_t)picture->width];
  for (int x = 0; x < picture->width; x++)
    cells[x] = cell_of(pass, blends[MIN(x, pass->width - 1)], (band + x) % 2 == 1, picture);
}

void heat_map_draw(struct request *request, const struct tensor *shown, const struct tensor *stored,
                   struct scan_means means, struct picture *picture) {
  WITH_SCRATCH(request);
  struct heat_pass pass = {
      .keys = keys_of(blocks_dtype(stored), kernels_chosen(means)),
      .bands = bands_create(request->arena, shown, stored, picture->rows_per_cell, picture->height),
      .columns = stored->rank > 0 ? stored->sizes[stored->rank - 1] : 1,
      .columns_per_cell = picture->columns_per_cell,
  };
  pass.folding = (struct key_folding){
      .coding = pass.keys.coding, .nans = pass.keys.nans, .set_aside = pass.keys.nonfinites};
  pass.width = pass.columns > 1 ? picture->width : 1;
  pass.patches =
      ARENA_NEW(request->arena, struct patch, (size_t)(pass.bands.segment_count * pass.width));
  const struct order *order = order_create(request, stored, NULL);
  plan_lines(&pass, &order->stored);
  struct scanner scanner = {
      .work = "drawing",
      .threads = means.threads,
      .result_size = sizeof(struct folder),
      .start = start_folder,
      .visit = fold_chunk,
      .merge = finish_folder,
      .context = &pass,
  };
  scan_run(request, order, &scanner);
  for (int band = 0; band < picture->height && request_keep_going(request, "drawing", 1); band++)
    fill_band(request, &pass, band, picture);
}
