/* The colours of a picture's cells. A level is a place on the scale, from 0 (dark) to 1 (bright).
 */
#pragma once

#include "base/text.h"
#include "tensor/picture.h"

struct color {
  uint8_t red, green, blue;
};

/* These mark the cells that hold a NaN or an infinity. */
extern const struct color NAN_COLOR;
extern const struct color INF_COLOR;

/* Returns the colour of a level. A heat map's scale runs through blue and green to yellow, and an
 * image's through grey. */
struct color palette_scale(const struct picture *picture, double level);

/* Returns the colour to draw a cell in. A NaN's mark wins over an infinity's, and both over the
 * cell's value. */
struct color palette_cell(const struct picture *picture, const struct cell *cell);

/* Returns the level of a cell's value, or of the mean of its channels, between the picture's
 * extremes. If those are equal, it is the middle of the scale. */
double palette_level(const struct picture *picture, const struct cell *cell);

/* Returns a number for the scale, in `arena`, with enough digits to tell its two ends apart. */
const char *palette_label(struct arena *arena, const struct picture *picture, double value);
