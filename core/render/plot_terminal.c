#include "render/palette.h"
#include "render/plot.h"

#include <inttypes.h>

static const char RAMP[] = ".:-=+*#%@";
enum { RAMP_STEPS = sizeof RAMP - 1 };

/* The nearest of the six levels in the 256-colour cube, which every colour terminal has. */
static int cube_level(uint8_t value) {
  return value < 48 ? 0 : value < 115 ? 1 : (value - 35) / 40;
}

static void add_cell(struct text *text, bool in_color, struct color color, const char *mark,
                     double level) {
  if (in_color)
    text_format(text, "\033[30;48;5;%dm",
                16 + 36 * cube_level(color.red) + 6 * cube_level(color.green) +
                    cube_level(color.blue));
  const char *glyph = mark       ? mark
                      : in_color ? " "
                                 : &RAMP[level < 1 ? (int)(level * RAMP_STEPS) : RAMP_STEPS - 1];
  text_repeat(text, *glyph, TERMINAL_CELL_WIDTH);
}

void plot_in_terminal(const struct picture *picture, bool in_color, struct text *text) {
  const char *reset = in_color ? "\033[0m" : "";
  const struct cell *cell = picture->cells;
  bool has_nan = false, has_inf = false;
  for (int y = 0; y < picture->height; y++) {
    for (int x = 0; x < picture->width; x++, cell++) {
      add_cell(text, in_color, palette_cell(picture, cell),
               cell->has_nan   ? "N"
               : cell->has_inf ? "I"
                               : NULL,
               palette_level(picture, cell));
      has_nan |= cell->has_nan;
      has_inf |= cell->has_inf;
    }
    text_format(text, "%s\n", reset);
  }
  if (picture->min <= picture->max) {
    text_format(text, "%g ", picture->min);
    for (int step = 0; step < RAMP_STEPS; step++)
      add_cell(text, in_color, palette_scale(picture, step / (RAMP_STEPS - 1.0)), NULL,
               (step + 0.5) / RAMP_STEPS);
    text_format(text, "%s %g", reset, picture->max);
  } else
    text_add(text, "no finite values");
  text_format(text, "%s%s", has_nan ? "  NN: nan" : "", has_inf ? "  II: inf" : "");
}

void plot_describe_cells(const struct picture *picture, struct text *text) {
  if (picture->rows_per_cell > 1 || picture->columns_per_cell > 1)
    text_format(text, ", each cell the %s of %" PRId64 "x%" PRId64,
                picture->is_rgb ? "mean" : "largest in magnitude", picture->rows_per_cell,
                picture->columns_per_cell);
}
