/* Indexing by PyTorch's rules. The result is a view: only index tensors are read. */
#pragma once

#include "tensor/tensor.h"

struct index_term {
  enum { TERM_INTEGER, TERM_SLICE, TERM_ELLIPSIS, TERM_NEW_AXIS, TERM_BOOL, TERM_TENSOR } kind;
  int64_t start, stop, step;   /* an integer or a bool is in `start`; an open end is INT64_MAX */
  const struct tensor *tensor; /* dense and readable: integers, or a mask */
};

/* Null, with an error, if PyTorch would refuse it. */
struct tensor *index_apply(struct target *target, const struct tensor *tensor,
                           const struct index_term *terms, int count);
