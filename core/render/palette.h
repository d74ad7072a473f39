/* The colours of a picture's cells. */
#pragma once

#include "tensor/picture.h"

struct color {
  uint8_t red, green, blue;
};

extern const struct color NAN_COLOR, INF_COLOR;

/* From 0 (dark) to 1 (bright): through blue and green for a heat map, through grey for an image. */
struct color palette_scale(const struct picture *picture, double level);
struct color palette_cell(const struct picture *picture, const struct cell *cell);

/* Where on the scale a cell lies. */
double palette_level(const struct picture *picture, const struct cell *cell);
