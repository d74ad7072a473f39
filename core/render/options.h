#pragma once

#include <stdint.h>

enum sci_mode { SCI_AUTO, SCI_ON, SCI_OFF };

/* torch.set_printoptions, and how much may be printed. */
struct print_options {
  int precision;
  int64_t threshold, edgeitems, linewidth;
  enum sci_mode sci_mode;
  uint64_t max_output; /* renderers stop soon after this many bytes */
};
