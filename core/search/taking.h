/* Taking a census of every live tensor. */
#pragma once

#include "search/census.h"

/* How to search. Zeros will do. */
struct search_means {
  int threads; /* the most to use, or 0 for one on each processor */
  /* Returns the addresses of some large tensors that can be found without a search, as an array in
   * the request's arena. They only show where to look first. */
  struct array (*guess)(struct program *program);
};

/* Searches for the tensors of each of `families` that the program has loaded, and fails if it has
 * none and no Python. What is freed is left out, and what is damaged has a problem. A second search
 * at the same stop reads nothing. */
bool census_take(struct program *program, const struct family *const *families,
                 struct search_means means, struct census *census);
