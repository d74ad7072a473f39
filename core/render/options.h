#pragma once

#include <stdbool.h>
#include <stdint.h>

enum switch_setting { SWITCH_AUTO, SWITCH_ON, SWITCH_OFF };

struct paddle_options {
  const char *name, *message; /* each may be null */
  int64_t summarize;          /* negative for all */
  bool with_dtype, with_shape, with_lod, with_layout;
};

/* torch.set_printoptions, and how much may be printed. */
struct print_options {
  int precision;
  int64_t threshold, edgeitems, linewidth;
  enum switch_setting sci_mode;
  uint64_t max_output;  /* renderers stop soon after this many bytes */
  int64_t max_elements; /* these two cut the flat style, unless they are 0 */
  uint64_t max_length;
  struct paddle_options paddle;
};
