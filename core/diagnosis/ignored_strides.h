/* A tensor whose elements overlap, as after `expand` or `unfold`, has more of them than its storage
 * has room for. Code that takes it for contiguous runs off the end of that storage. */
#pragma once

#include "program/frames.h"
#include "search/references.h"

/* It lives in the request's arena. */
struct ignored_strides {
  const struct census_entry *entry;
  const int64_t *index; /* of the element that would be at the address; one for each dimension */
};

/* Looks for a tensor that would have an element at `address` if it were contiguous, among those
 * whose storage the frames refer to. The address must be in no tensor. `references` may be null.
 * Returns null if there is none. */
const struct ignored_strides *ignored_strides_find(const struct census *census,
                                                   const struct frames *frames,
                                                   const struct frame_references *references,
                                                   uint64_t address);
