/* Drawing a picture, with its scale. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "tensor/picture.h"

enum { TERMINAL_CELL_WIDTH = 2, TERMINAL_ROWS = 32, PNG_CELLS = 1024 };

/* With no colour, denser characters stand for larger values. Either way it is ASCII. */
void plot_in_terminal(const struct picture *picture, bool in_color, struct text *text);

/* Says what a cell stands for, if that is more than one element. */
void plot_describe_cells(const struct picture *picture, struct text *text);

bool plot_save_png(const struct picture *picture, const char *path, bool replace,
                   struct arena *arena, struct error *error);
