#include "render/palette.h"

#include "base/numbers.h"

#include <stddef.h>

const struct color NAN_COLOR = {255, 0, 255}, INF_COLOR = {255, 0, 0};

static uint8_t blend(uint8_t from, uint8_t to, double share) {
  return (uint8_t)(from + (to - from) * share + 0.5F);
}

struct color palette_scale(const struct picture *picture, double level) {
  /* Lightness rises all the way, and nothing is near the two marks' colours. */
  static const struct color HEAT[] = {
      {10, 10, 70}, {30, 80, 150}, {20, 150, 150}, {110, 200, 90}, {255, 240, 60}};
  if (picture->is_rgb)
    return (struct color){blend(0, 255, level), blend(0, 255, level), blend(0, 255, level)};
  size_t last = COUNT_OF(HEAT) - 1, step = MIN((size_t)(level * (double)last), last - 1);
  double share = level * (double)last - (double)step;
  const struct color *from = &HEAT[step], *to = from + 1;
  return (struct color){blend(from->red, to->red, share), blend(from->green, to->green, share),
                        blend(from->blue, to->blue, share)};
}

static double level_of(const struct picture *picture, double value) {
  double half_range = picture->max / 2 - picture->min / 2; /* the whole could overflow */
  double level = half_range > 0 ? (value / 2 - picture->min / 2) / half_range : 0.5;
  return level > 0 ? MIN(level, 1) : 0;
}

double palette_level(const struct picture *picture, const struct cell *cell) {
  const double *values = cell->values;
  return level_of(picture,
                  picture->is_rgb ? values[0] / 3 + values[1] / 3 + values[2] / 3 : values[0]);
}

struct color palette_cell(const struct picture *picture, const struct cell *cell) {
  if (cell->has_nan || cell->has_inf)
    return cell->has_nan ? NAN_COLOR : INF_COLOR;
  if (!picture->is_rgb)
    return palette_scale(picture, palette_level(picture, cell));
  return (struct color){blend(0, 255, level_of(picture, cell->values[0])),
                        blend(0, 255, level_of(picture, cell->values[1])),
                        blend(0, 255, level_of(picture, cell->values[2]))};
}
