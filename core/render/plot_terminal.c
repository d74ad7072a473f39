#include "render/palette.h"
#include "render/plot.h"

#include <inttypes.h>

static const char RAMP[] = ".:-=+*#%@";
enum { RAMP_STEPS = sizeof RAMP - 1 };

/* Every colour terminal has the 256-colour palette. From CUBE_START on, it is a cube with six steps
 * of each primary: 0, 95, 135, 175, 215 and 255. */
enum { CUBE_START = 16, CUBE_SIDE = 6 };

static int nearest_cube_step(uint8_t value) {
  static const uint8_t MIDPOINTS[CUBE_SIDE - 1] = {48, 115, 155, 195, 235};
  int step = 0;
  while (step < CUBE_SIDE - 1 && value >= MIDPOINTS[step])
    step++;
  return step;
}

/* Turns to black text on that colour. */
static void set_background(struct text *text, struct color color) {
  int red = nearest_cube_step(color.red);
  int green = nearest_cube_step(color.green);
  int blue = nearest_cube_step(color.blue);
  text_format(text, "\033[30;48;5;%dm", CUBE_START + (red * CUBE_SIDE + green) * CUBE_SIDE + blue);
}

static const char *color_reset(bool in_color) {
  return in_color ? "\033[0m" : "";
}

static char level_glyph(double level, bool in_color) {
  if (in_color)
    return ' ';
  return RAMP[level < 1 ? (int)(level * RAMP_STEPS) : RAMP_STEPS - 1];
}

static char cell_glyph(const struct picture *picture, const struct cell *cell, bool in_color) {
  if (cell->has_nan)
    return 'N';
  if (cell->has_inf)
    return 'I';
  return level_glyph(palette_level(picture, cell), in_color);
}

static void add_scale(const struct picture *picture, bool in_color, struct text *text) {
  text_format(text, "%s ", palette_label(text->arena, picture, picture->min));
  for (int step = 0; step < RAMP_STEPS; step++) {
    if (in_color)
      set_background(text, palette_scale(picture, step / (RAMP_STEPS - 1.0)));
    text_repeat(text, level_glyph((step + 0.5) / RAMP_STEPS, in_color), TERMINAL_CELL_WIDTH);
  }
  text_format(text, "%s %s", color_reset(in_color),
              palette_label(text->arena, picture, picture->max));
}

void plot_in_terminal(const struct picture *picture, bool in_color, struct text *text) {
  bool has_nan = false;
  bool has_inf = false;
  for (int y = 0; y < picture->height; y++) {
    for (int x = 0; x < picture->width; x++) {
      const struct cell *cell = &picture->cells[y * picture->width + x];
      if (in_color)
        set_background(text, palette_cell(picture, cell));
      text_repeat(text, cell_glyph(picture, cell, in_color), TERMINAL_CELL_WIDTH);
      has_nan = has_nan || cell->has_nan;
      has_inf = has_inf || cell->has_inf;
    }
    text_format(text, "%s\n", color_reset(in_color));
  }
  if (picture->min <= picture->max)
    add_scale(picture, in_color, text);
  else
    text_add(text, "no finite values");
  if (has_nan)
    text_add(text, "  NN: nan");
  if (has_inf)
    text_add(text, "  II: inf");
}

void plot_describe_cells(const struct picture *picture, struct text *text) {
  if (picture->rows_per_cell > 1 || picture->columns_per_cell > 1)
    text_format(text, ", each cell the %s of %" PRId64 "x%" PRId64,
                picture->is_rgb ? "mean" : "largest in magnitude", picture->rows_per_cell,
                picture->columns_per_cell);
}
