/* Analyses read dense tensors, but a tensor can have any form. Its pieces are the dense tensors
 * that hold its values: itself, a sparse tensor's stored values, or each component of a nested one.
 * Every function here looks through wrappers first. */
#pragma once

#include "tensor/tensor.h"

/* Where an element is. */
struct location {
  int64_t piece;    /* the number of its piece */
  int64_t position; /* within that piece, in row-major order */
};

/* Checks that the tensor has values to read, which must be so before its pieces are asked for.
 * Returns false if the request already has an error, or after setting one that says why not. */
bool pieces_require(struct target *target, const struct tensor *tensor);

/* Returns how many pieces there are: one, unless the tensor is nested. */
int64_t pieces_count(const struct tensor *tensor);

/* Returns piece `number`, which must be below pieces_count. It is never null: if a nested tensor's
 * component cannot be found, the request's error is set and the result is a stand-in. */
const struct tensor *pieces_get(struct target *target, const struct tensor *tensor, int64_t number);

/* Returns a constant phrase for what an analysis of the tensor covers, such as "the stored values",
 * or null if that is simply its values. */
const char *pieces_remark(const struct tensor *tensor);

/* Returns the dense tensor itself, for work that needs one shape. Returns null, with the request's
 * error set, if it is sparse or nested, or if pieces_require fails. */
const struct tensor *pieces_require_dense(struct target *target, const struct tensor *tensor);

/* Fills `index` with that of the element at `location`. For a nested tensor, it starts with the
 * component's number. Returns how many entries it has, or 0 if the request has an error. */
int pieces_index(struct target *target, const struct tensor *tensor, struct location location,
                 int64_t *index);
