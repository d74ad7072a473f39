/* The settings that decide how values are written. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum switch_setting { SWITCH_AUTO, SWITCH_ON, SWITCH_OFF };

/* In the order of --style's choices. The natural one is torch for a framework's tensor, and plain
 * for any other. */
enum style { STYLE_NATURAL = -1, STYLE_TORCH, STYLE_PLAIN, STYLE_FLAT, STYLE_PADDLE };

/* The arguments of Paddle's print op, for the style that imitates it. */
struct paddle_options {
  const char *name;    /* for a tensor with none of its own; null leaves that line out */
  const char *message; /* may be null */
  int64_t summarize;   /* the most values to show; negative for all */
  bool with_dtype, with_shape, with_lod, with_layout;
};

/* The first five are those of torch.set_printoptions. */
struct print_options {
  int precision;     /* digits after the point */
  int64_t threshold; /* a tensor with more elements than this is summarized */
  int64_t edgeitems; /* how many a summary shows at each end of a dimension */
  int64_t linewidth;
  enum switch_setting sci_mode;
  uint64_t max_output;  /* renderers stop soon after this many bytes */
  int64_t max_elements; /* the most values in the flat style; 0 for no limit */
  uint64_t max_length;  /* the most bytes of values in the flat style; 0 for no limit */
  struct paddle_options paddle;
  enum style style;
  enum switch_setting color; /* of a plot in the terminal */
};
