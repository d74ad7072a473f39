/* A tensor reduced to a grid of cells: analysis/downsample.h makes one, and render/plot.h draws it.
 * It is either a heat map, with one value in each cell, or an image with red, green and blue. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CHANNEL_COUNT = 3 };

/* Stands for a rectangle of elements. A heat map uses only the first channel. */
struct cell {
  double values[CHANNEL_COUNT];
  bool has_nan;
  bool has_inf;
};

struct picture {
  bool is_rgb;
  int width, height; /* in cells */
  int64_t columns_per_cell, rows_per_cell;
  struct cell *cells; /* row by row, from the top */
  double min, max;    /* of the finite elements; `min` is the greater if there are none */
};
