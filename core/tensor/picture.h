/* A tensor reduced to a grid of cells, for drawing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CHANNEL_COUNT = 3 };

struct cell {
  double values[CHANNEL_COUNT];  /* of a heat map, only the first */
  int64_t counts[CHANNEL_COUNT]; /* of the finite values that it stands for */
  bool has_nan, has_inf;
};

struct picture {
  bool is_rgb;
  int width, height;
  int64_t columns_per_cell, rows_per_cell;
  struct cell *cells;
  double min, max; /* of the finite values; `min` is greater if there are none */
};
