/* The tensors that the registers and stack slots of each frame lead to. */
#pragma once

#include "program/frames.h"
#include "search/census.h"

struct reference {
  struct reference *next;
  const struct census_entry *entry;
  const char *place; /* a register, or a slot such as `sp+0x18` */
  bool is_to_data;   /* a pointer into its storage, rather than to the tensor or what holds it */
  uint64_t pointer;
  const int64_t *index; /* of the element that it points into; null if it is to none */
  int rank;             /* the length of `index` */
};

struct frame_references {
  struct reference *first; /* a tensor comes again only for another of its elements */
};

/* One list for each of the frames, in the request's arena. A stack that cannot be read gives fewer
 * references, and no error. */
struct frame_references *references_find(const struct census *census, const struct frames *frames);
