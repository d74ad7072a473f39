/* The tensors that the registers and stack slots of each frame lead to. */
#pragma once

#include "program/frames.h"
#include "search/census.h"

struct reference {
  struct reference *next;
  const struct census_entry *entry;
  const char *place; /* a register, or a slot such as `sp+0x18` */
  bool is_to_data;   /* a pointer into its storage, rather than to the tensor or what holds it */
};

struct frame_references {
  struct reference *first; /* each tensor comes once, at the first place that leads to it */
};

/* One list for each of the frames, in the request's arena. A stack that cannot be read gives fewer
 * references, and no error. */
struct frame_references *references_find(const struct census *census, const struct frames *frames);
