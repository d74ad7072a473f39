/* Where in the backward pass the gradients went bad. That pass keeps no record, but a bad gradient
 * reaches only the leaves behind the node that made it, and the graph's shape outlasts the pass. */
#pragma once

#include "diagnosis/evidence.h"

/* It lives in the request's arena. */
struct backward_origin {
  size_t bad_count, finite_count; /* of the leaves' gradients */
  uint64_t first_bad; /* the leaf with a bad gradient that the pass reached first; or 0 */
  /* The places of the nodes that lead to that leaf, and to none with a finite gradient, in the
   * order of the backward pass. Those that only move values are left out. An array of int. */
  struct array suspects;
};

struct backward_origin backward_find_origin(struct evidence *evidence);
