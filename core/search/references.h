/* The tensors that the registers and stack slots of each frame lead to. */
#pragma once

#include "adapters/objects.h"
#include "program/frames.h"
#include "search/census.h"

struct reference {
  struct reference *next;
  const struct census_entry *entry;
  const char *place; /* a register, a slot such as `sp+0x18`, or in its list, `sp+0x18[2]` */
  bool is_to_data;   /* a pointer into its storage, rather than to the tensor or what holds it */
  uint64_t pointer;
  const int64_t *index; /* of the element that it points into; null if it is to none */
  int rank;             /* the length of `index` */
};

struct frame_references {
  struct reference *first; /* a tensor comes again only for another of its elements */
};

/* Returns the tensors that a word of these frames points to, or to a handle or a Python object of,
 * as an array of tensor_identity in the request's arena. It needs no search of memory, but unlike
 * references_find it cannot tell whose data a word points into. Some may have been freed. */
struct array references_find_handles(struct program *program, const struct regions *regions,
                                     const struct frames *frames);

/* One list for each of the frames, in the request's arena. A stack that cannot be read gives fewer
 * references, and no error. */
struct frame_references *references_find(const struct census *census, const struct frames *frames);
