/* The dense tensors that hold the values of a tensor of any form: itself, the one inside its
 * wrappers, a sparse tensor's stored values, or each component of a nested one. */
#pragma once

#include "tensor/tensor.h"

/* An element of a piece. */
struct location {
  int64_t piece, position;
};

/* Fails, naming the reason, if it has no values to read. */
bool pieces_require(struct target *target, const struct tensor *tensor);

int64_t pieces_count(const struct tensor *tensor);
const struct tensor *pieces_get(struct target *target, const struct tensor *tensor, int64_t number);

/* What an analysis covers, if that is not simply the values. Else null. */
const char *pieces_remark(const struct tensor *tensor);

/* The one dense tensor, for work that needs a shape. Null, with an error, for the other forms. */
const struct tensor *pieces_require_dense(struct target *target, const struct tensor *tensor);

/* Writes the element's index, which for a nested tensor starts with the component. Returns its
 * length. */
int pieces_index(struct target *target, const struct tensor *tensor, struct location location,
                 int64_t *index);
