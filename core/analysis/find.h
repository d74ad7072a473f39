/* Finding the elements that pass a test. */
#pragma once

#include "analysis/kernels.h"
#include "tensor/dense_parts.h"
#include "tensor/element_test.h"

struct match {
  struct location location;
  union number value;
};

struct findings {
  int64_t count;         /* of all the elements that pass */
  struct match *matches; /* the first of them in index order, in the request's arena */
  int64_t shown;         /* how many `matches` holds */
  enum number_kind kind; /* of the matches' values */
};

/* Counts the elements of a tensor of any form that pass `test`, and keeps the first `limit` of
 * them. A complex value is compared by its magnitude. Returns false, with the request's error set,
 * if the tensor has no values, a read fails or the user interrupts. */
bool find_run(struct request *request, const struct tensor *tensor, struct element_test test,
              int64_t limit, struct scan_means means, struct findings *findings);
