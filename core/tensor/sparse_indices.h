/* Checking the indices of a sparse tensor. PyTorch does not by default, and one that is out of
 * range is a common cause of a crash. */
#pragma once

#include "tensor/tensor.h"

/* What one of a sparse tensor's parts may hold. It is read as rows of `row_length` indices. */
struct index_rules {
  const struct part *part;
  int64_t row_length;
  const int64_t *limits; /* each index is below the limit of its row */
  bool has_one_limit;    /* `limits[0]` is that of every row */
  bool must_ascend;      /* no index is less than the one before it in its row */
};

/* If an index breaks the rules, makes the tensor invalid, with a problem that says which. Every
 * index is read if that is quick, and otherwise only some at each end. Indices that cannot be read
 * are passed over, so the only error is an interrupt. */
void sparse_check_indices(struct request *request, struct tensor *tensor,
                          const struct index_rules *rules);
