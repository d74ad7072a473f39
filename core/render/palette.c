#include "render/palette.h"

#include "base/numbers.h"

#include <stddef.h>

const struct color NAN_COLOR = {.red = 255, .green = 0, .blue = 255};
const struct color INF_COLOR = {.red = 255, .green = 0, .blue = 0};

/* Lightness rises all the way, and nothing is near the two marks' colours. */
static const struct color HEAT_STOPS[] = {
    {.red = 10, .green = 10, .blue = 70},   {.red = 30, .green = 80, .blue = 150},
    {.red = 20, .green = 150, .blue = 150}, {.red = 110, .green = 200, .blue = 90},
    {.red = 255, .green = 240, .blue = 60},
};

static uint8_t blend(uint8_t from, uint8_t to, double share) {
  return (uint8_t)(from + (to - from) * share + 0.5F);
}

static uint8_t intensity(double level) {
  return blend(0, UINT8_MAX, level);
}

static struct color heat_color(double level) {
  size_t last = COUNT_OF(HEAT_STOPS) - 1;
  double along = level * (double)last;
  size_t stop = MIN((size_t)along, last - 1);
  double share = along - (double)stop;
  const struct color *from = &HEAT_STOPS[stop];
  const struct color *to = &HEAT_STOPS[stop + 1];
  return (struct color){
      .red = blend(from->red, to->red, share),
      .green = blend(from->green, to->green, share),
      .blue = blend(from->blue, to->blue, share),
  };
}

struct color palette_scale(const struct picture *picture, double level) {
  if (!picture->is_rgb)
    return heat_color(level);
  uint8_t grey = intensity(level);
  return (struct color){.red = grey, .green = grey, .blue = grey};
}

static double level_of(const struct picture *picture, double value) {
  double half_range = picture->max / 2 - picture->min / 2; /* the whole could overflow */
  double level = half_range > 0 ? (value / 2 - picture->min / 2) / half_range : 0.5;
  return level > 0 ? MIN(level, 1) : 0;
}

double palette_level(const struct picture *picture, const struct cell *cell) {
  if (!picture->is_rgb)
    return level_of(picture, cell->values[0]);
  double mean = 0;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++)
    mean += cell->values[channel] / CHANNEL_COUNT; /* their plain sum could overflow */
  return level_of(picture, mean);
}

struct color palette_cell(const struct picture *picture, const struct cell *cell) {
  if (cell->has_nan)
    return NAN_COLOR;
  if (cell->has_inf)
    return INF_COLOR;
  if (!picture->is_rgb)
    return heat_color(palette_level(picture, cell));
  return (struct color){
      .red = intensity(level_of(picture, cell->values[0])),
      .green = intensity(level_of(picture, cell->values[1])),
      .blue = intensity(level_of(picture, cell->values[2])),
  };
}

const char *palette_label(struct arena *arena, const struct picture *picture, double value) {
  long double range = (long double)picture->max - picture->min;
  return arena_format(arena, "%.*g", digits_to_resolve(value, range / 2), value);
}
