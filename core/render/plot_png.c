#include "base/numbers.h"
#include "base/output_file.h"
#include "render/palette.h"
#include "render/plot.h"

#include <string.h>

#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

enum {
  WANTED_SIDE = 512,
  LEAST_HEIGHT = 48,
  MARGIN = 8,
  BAR_HEIGHT = 14,
  MARK_SIDE = 7,
  LEGEND_WIDTH = 360
};
enum {
  GLYPH_COLUMNS = 3,
  GLYPH_ROWS = 5,
  DOT = 2,
  ADVANCE = (GLYPH_COLUMNS + 1) * DOT,
  TEXT_HEIGHT = GLYPH_ROWS * DOT
};

static const struct color WHITE = {255, 255, 255}, BLACK = {0, 0, 0};

struct canvas {
  int width, height;
  struct color *pixels;
};

static void fill(const struct canvas *canvas, int left, int top, int width, int height,
                 struct color color) {
  for (int y = MAX(top, 0); y < MIN(top + height, canvas->height); y++)
    for (int x = MAX(left, 0); x < MIN(left + width, canvas->width); x++)
      canvas->pixels[y * canvas->width + x] = color;
}

static void write_label(const struct canvas *canvas, int left, int top, const char *label) {
  /* One octal digit for each row of three dots. */
  static const char CHARACTERS[] = "0123456789.-+enaif";
  static const unsigned GLYPHS[] = {075557, 026227, 071747, 071717, 055711, 074717,
                                    074757, 071111, 075757, 075717, 000002, 000700,
                                    002720, 025743, 006555, 003553, 020222, 034644};
  for (; *label; label++, left += ADVANCE) {
    const char *known = strchr(CHARACTERS, *label);
    for (int dot = 0; known && dot < GLYPH_COLUMNS * GLYPH_ROWS; dot++)
      if (GLYPHS[known - CHARACTERS] >> (GLYPH_COLUMNS * GLYPH_ROWS - 1 - dot) & 1)
        fill(canvas, left + dot % GLYPH_COLUMNS * DOT, top + dot / GLYPH_COLUMNS * DOT, DOT, DOT,
             BLACK);
  }
}

static void draw_legend(const struct canvas *canvas, const struct picture *picture, int top,
                        struct arena *arena) {
  enum { KEY_WIDTH = BAR_HEIGHT + 4 * ADVANCE + MARGIN };
  int bar = canvas->width - 2 * MARGIN - 2 * KEY_WIDTH, under = top + BAR_HEIGHT + DOT * 2;
  for (int x = 0; x < bar && picture->min <= picture->max; x++)
    fill(canvas, MARGIN + x, top, 1, BAR_HEIGHT, palette_scale(picture, x / (bar - 1.0)));
  if (picture->min <= picture->max) {
    const char *max = arena_format(arena, "%g", picture->max);
    write_label(canvas, MARGIN, under, arena_format(arena, "%g", picture->min));
    write_label(canvas, MARGIN + bar - (int)strlen(max) * ADVANCE, under, max);
  }
  for (int key = 0, left = 2 * MARGIN + bar; key < 2; key++, left += KEY_WIDTH) {
    fill(canvas, left, top, BAR_HEIGHT, BAR_HEIGHT, key ? INF_COLOR : NAN_COLOR);
    write_label(canvas, left + BAR_HEIGHT + 2 * DOT, top + DOT, key ? "inf" : "nan");
  }
}

static void write_bytes(void *file, void *bytes, int size) {
  output_file_write(file, bytes, (size_t)size);
}

bool plot_save_png(const struct picture *picture, const char *path, bool replace,
                   struct arena *arena, struct error *error) {
  int across = MAX(WANTED_SIDE / MAX(picture->width, picture->height), 1),
      down = MAX(across, LEAST_HEIGHT / picture->height);
  across = MAX(across, LEAST_HEIGHT / picture->width);
  int legend_top = 2 * MARGIN + picture->height * down;
  struct canvas canvas = {2 * MARGIN + MAX(picture->width * across, LEGEND_WIDTH),
                          legend_top + BAR_HEIGHT + TEXT_HEIGHT + 2 * MARGIN, NULL};
  canvas.pixels = ARENA_NEW(arena, struct color, (size_t)canvas.width * (size_t)canvas.height);
  fill(&canvas, 0, 0, canvas.width, canvas.height, WHITE);
  /* Marks are drawn last, NaNs over infinities, and larger than their cells if those are small. */
  for (int layer = 0; layer < 3; layer++)
    for (int i = 0; i < picture->width * picture->height; i++) {
      const struct cell *cell = &picture->cells[i];
      int width = layer ? MAX(across, MARK_SIDE) : across,
          height = layer ? MAX(down, MARK_SIDE) : down;
      if (layer == (cell->has_nan ? 2 : cell->has_inf))
        fill(&canvas, MARGIN + i % picture->width * across - (width - across) / 2,
             MARGIN + i / picture->width * down - (height - down) / 2, width, height,
             palette_cell(picture, cell));
    }
  draw_legend(&canvas, picture, legend_top, arena);
  struct output_file file;
  if (!output_file_open(&file, arena, path, replace, error))
    return false;
  if (!stbi_write_png_to_func(write_bytes, &file, canvas.width, canvas.height, sizeof(struct color),
                              canvas.pixels, 0))
    error_set(error, ERROR_REFUSED, "out of memory");
  return output_file_close(&file);
}
