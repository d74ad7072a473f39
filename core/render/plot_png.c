#include "base/numbers.h"
#include "base/output_file.h"
#include "render/palette.h"
#include "render/plot.h"

#include <string.h>

#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

/* In pixels. */
enum {
  WANTED_SIDE = 512, /* cells are enlarged until the longer side is near this */
  LEAST_SIDE = 48,   /* and stretched until the shorter one is near this */
  MARGIN = 8,
  BAR_HEIGHT = 14,
  MARK_SIDE = 7, /* the least size of a NaN's or an infinity's mark */
  LEGEND_WIDTH = 360,
};

/* Labels are in a font of square dots. */
enum {
  GLYPH_COLUMNS = 3,
  GLYPH_ROWS = 5,
  GLYPH_DOTS = GLYPH_COLUMNS * GLYPH_ROWS,
  DOT_SIDE = 2,
  GLYPH_ADVANCE = (GLYPH_COLUMNS + 1) * DOT_SIDE,
  TEXT_HEIGHT = GLYPH_ROWS * DOT_SIDE,
  LABEL_GAP = 2 * DOT_SIDE,
};

/* A glyph for each character. Each octal digit is a row of three dots, from the top. */
static const char GLYPH_CHARACTERS[] = "0123456789.-+enaif";
static const unsigned GLYPHS[] = {075557, 026227, 071747, 071717, 055711, 074717,
                                  074757, 071111, 075757, 075717, 000002, 000700,
                                  002720, 025743, 006555, 003553, 020222, 034644};

static const struct color WHITE = {.red = 255, .green = 255, .blue = 255};
static const struct color BLACK = {.red = 0, .green = 0, .blue = 0};

/* From the bottom up, so that no mark is hidden by an ordinary neighbour. */
enum layer { LAYER_FINITE, LAYER_INF, LAYER_NAN };

struct canvas {
  int width, height;
  int cell_width, cell_height;
  struct color *pixels;
};

static void fill(const struct canvas *canvas, int left, int top, int width, int height,
                 struct color color) {
  for (int y = MAX(top, 0); y < MIN(top + height, canvas->height); y++)
    for (int x = MAX(left, 0); x < MIN(left + width, canvas->width); x++)
      canvas->pixels[y * canvas->width + x] = color;
}

static void draw_glyph(const struct canvas *canvas, int left, int top, unsigned glyph) {
  for (int dot = 0; dot < GLYPH_DOTS; dot++) {
    int column = dot % GLYPH_COLUMNS;
    int row = dot / GLYPH_COLUMNS;
    if ((glyph >> (GLYPH_DOTS - 1 - dot)) & 1)
      fill(canvas, left + column * DOT_SIDE, top + row * DOT_SIDE, DOT_SIDE, DOT_SIDE, BLACK);
  }
}

static void draw_label(const struct canvas *canvas, int left, int top, const char *label) {
  for (int i = 0; label[i]; i++) {
    const char *known = strchr(GLYPH_CHARACTERS, label[i]);
    if (known)
      draw_glyph(canvas, left + i * GLYPH_ADVANCE, top, GLYPHS[known - GLYPH_CHARACTERS]);
  }
}

static void draw_scale(const struct canvas *canvas, const struct picture *picture, int top,
                       int width, struct arena *arena) {
  for (int x = 0; x < width; x++)
    fill(canvas, MARGIN + x, top, 1, BAR_HEIGHT, palette_scale(picture, x / (width - 1.0)));
  const char *min = palette_label(arena, picture, picture->min);
  const char *max = palette_label(arena, picture, picture->max);
  int label_top = top + BAR_HEIGHT + LABEL_GAP;
  draw_label(canvas, MARGIN, label_top, min);
  draw_label(canvas, MARGIN + width - (int)strlen(max) * GLYPH_ADVANCE, label_top, max);
}

static void draw_key(const struct canvas *canvas, int left, int top, struct color color,
                     const char *label) {
  fill(canvas, left, top, BAR_HEIGHT, BAR_HEIGHT, color);
  draw_label(canvas, left + BAR_HEIGHT + LABEL_GAP, top + DOT_SIDE, label);
}

static void draw_legend(const struct canvas *canvas, const struct picture *picture, int top,
                        struct arena *arena) {
  /* A square of colour, and room for a gap and three letters. */
  enum { KEY_WIDTH = BAR_HEIGHT + 4 * GLYPH_ADVANCE + MARGIN };
  int scale_width = canvas->width - 2 * MARGIN - 2 * KEY_WIDTH;
  bool has_finite_values = picture->min <= picture->max;
  if (has_finite_values)
    draw_scale(canvas, picture, top, scale_width, arena);
  int keys_left = 2 * MARGIN + scale_width;
  draw_key(canvas, keys_left, top, NAN_COLOR, "nan");
  draw_key(canvas, keys_left + KEY_WIDTH, top, INF_COLOR, "inf");
}

static enum layer layer_of(const struct cell *cell) {
  if (cell->has_nan)
    return LAYER_NAN;
  return cell->has_inf ? LAYER_INF : LAYER_FINITE;
}

static void draw_layer(const struct canvas *canvas, const struct picture *picture,
                       enum layer layer) {
  int width = canvas->cell_width;
  int height = canvas->cell_height;
  if (layer != LAYER_FINITE) { /* a mark spreads beyond a small cell, so that it can be seen */
    width = MAX(width, MARK_SIDE);
    height = MAX(height, MARK_SIDE);
  }
  int left = MARGIN - (width - canvas->cell_width) / 2;
  int top = MARGIN - (height - canvas->cell_height) / 2;
  for (int y = 0; y < picture->height; y++) {
    for (int x = 0; x < picture->width; x++) {
      const struct cell *cell = &picture->cells[y * picture->width + x];
      if (layer_of(cell) == layer)
        fill(canvas, left + x * canvas->cell_width, top + y * canvas->cell_height, width, height,
             palette_cell(picture, cell));
    }
  }
}

static struct canvas draw_picture(const struct picture *picture, struct arena *arena) {
  int square_side = MAX(WANTED_SIDE / MAX(picture->width, picture->height), 1);
  struct canvas canvas = {
      .cell_width = MAX(square_side, LEAST_SIDE / picture->width),
      .cell_height = MAX(square_side, LEAST_SIDE / picture->height),
  };
  int legend_top = 2 * MARGIN + picture->height * canvas.cell_height;
  canvas.width = 2 * MARGIN + MAX(picture->width * canvas.cell_width, LEGEND_WIDTH);
  canvas.height = legend_top + BAR_HEIGHT + TEXT_HEIGHT + 2 * MARGIN;
  canvas.pixels = ARENA_NEW(arena, struct color, (size_t)canvas.width * (size_t)canvas.height);
  fill(&canvas, 0, 0, canvas.width, canvas.height, WHITE);
  draw_layer(&canvas, picture, LAYER_FINITE);
  draw_layer(&canvas, picture, LAYER_INF);
  draw_layer(&canvas, picture, LAYER_NAN);
  draw_legend(&canvas, picture, legend_top, arena);
  return canvas;
}

static void write_bytes(void *file, void *bytes, int size) {
  output_file_write(file, bytes, (size_t)size);
}

bool plot_save_png(const struct picture *picture, const char *path, bool replace,
                   struct arena *arena, struct error *error) {
  struct canvas canvas = draw_picture(picture, arena);
  struct output_file file;
  if (!output_file_open(&file, arena, path, replace, error))
    return false;
  if (!stbi_write_png_to_func(write_bytes, &file, canvas.width, canvas.height, sizeof(struct color),
                              canvas.pixels, 0))
    error_set(error, ERROR_REFUSED, "out of memory");
  return output_file_close(&file);
}
