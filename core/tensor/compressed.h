/* A sparse matrix in the form CSR or CSC, taken as the dense one that it stands for. Its three
 * parts have one dimension each: where each line starts, each element's place in its line, and the
 * values. A line is a row if its `kind` is `sparse_csr`, and otherwise a column. */
#pragma once

#include "tensor/tensor.h"

/* Returns a dense tensor whose elements are made up as they are read, and which cannot be set. It
 * is null if that would have more bytes than can be counted. */
const struct tensor *compressed_as_dense(struct request *request, const struct tensor *matrix);

/* Fills `index` with the row and the column of the stored value at `position`. A read that fails
 * sets the request's error. */
void compressed_index_of(struct request *request, const struct tensor *matrix, int64_t position,
                         int64_t *index);
