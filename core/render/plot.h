/* Drawing a picture, with its scale. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "tensor/picture.h"

enum {
  TERMINAL_CELL_WIDTH = 2, /* in characters, which makes a cell about square */
  TERMINAL_ROWS = 32,      /* the most rows of cells to draw in a terminal */
  PNG_CELLS = 1024,        /* the most cells along each side of a PNG */
};

/* Adds a line to `text` for each row of cells, and then the scale, with no final newline. With no
 * colour, denser characters stand for larger values. Either way the text is ASCII. */
void plot_in_terminal(const struct picture *picture, bool in_color, struct text *text);

/* If a cell stands for more than one element, adds a clause that says how, such as
 * `, each cell the mean of 2x4`. */
void plot_describe_cells(const struct picture *picture, struct text *text);

/* Writes the picture and a legend as a PNG file, which appears complete or not at all. `arena` is
 * for working memory. Returns false, with `error` set, if the file cannot be written, or if it
 * exists and `replace` is false. */
bool plot_save_png(const struct picture *picture, const char *path, bool replace,
                   struct arena *arena, struct error *error);
