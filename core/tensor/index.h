/* Indexing by PyTorch's rules. */
#pragma once

#include "tensor/tensor.h"

/* One of the comma-separated parts of an index, such as the `1:3` of `t[0, 1:3]`. */
struct index_term {
  enum { TERM_INTEGER, TERM_SLICE, TERM_ELLIPSIS, TERM_NEW_AXIS, TERM_BOOL, TERM_TENSOR } kind;
  int64_t start;               /* of a slice; also the value of an integer or a bool */
  int64_t stop;                /* of a slice; INT64_MAX if its end is open */
  int64_t step;                /* of a slice */
  const struct tensor *tensor; /* dense and readable: integers, or a mask */
};

/* Returns `tensor[terms...]` as a new view in the request's arena. None of the tensor's values are
 * read, but those of any index tensors are. Returns null, with the request's error set, if PyTorch
 * would refuse the index, if the tensor is sparse or of unknown shape, or if a read fails. */
struct tensor *index_apply(struct request *request, const struct tensor *tensor,
                           const struct index_term *terms, int count);
