/* Analyses read dense tensors, but a tensor can have any form. Its parts are the dense tensors
 * that hold its values: itself, a sparse tensor's stored values, or each component of a nested one.
 * Every function here looks through wrappers first. */
#pragma once

#include "tensor/tensor.h"

/* Where an element is. */
struct location {
  int64_t part;     /* the number of its part */
  int64_t position; /* within that part, in row-major order */
};

/* Checks that the tensor has values to read, which must be so before its parts are asked for.
 * Any doubts about them go into the request's notes. Returns false if the request already has an
 * error, or after setting one that says why not. */
bool tensor_require_values(struct request *request, const struct tensor *tensor);

/* Returns how many parts there are: one, unless the tensor is nested. */
int64_t dense_parts_count(const struct tensor *tensor);

/* Returns part `number`, which must be below dense_parts_count. It is never null: if a nested
 * tensor's component cannot be found, the request's error is set and the result is a stand-in. */
const struct tensor *dense_parts_get(struct request *request, const struct tensor *tensor,
                                     int64_t number);

/* Returns a constant phrase for what an analysis of the tensor covers, such as "the stored values",
 * or null if that is simply its values. */
const char *dense_parts_remark(const struct tensor *tensor);

/* Returns the dense tensor itself, for work that needs one shape. Returns null, with the request's
 * error set, if it is nested, or sparse with no `as_dense` or a vast one, or if
 * tensor_require_values fails. */
const struct tensor *tensor_require_dense(struct request *request, const struct tensor *tensor);

/* Fills `index` with that of the element at `location`. For a nested tensor, it starts with the
 * component's number. A matrix that has `as_dense` gives its row and column. Returns how many
 * entries it has, or 0 if the request has an error. */
int dense_parts_index(struct request *request, const struct tensor *tensor,
                      struct location location, int64_t *index);
