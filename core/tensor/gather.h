/* Indexing by lists and tensors. Strides cannot describe the elements that these pick, so the view
 * gets a table of their places. Each function that fails returns false, with the request's error
 * set. What they allocate is in the request's arena. */
#pragma once

#include "tensor/tensor.h"

/* The most entries in an index tensor or in a table, and the most true values in a mask. */
enum { GATHER_LIMIT = 1 << 24 };

/* The positions that one index picks along one dimension of a view. */
struct picker {
  int dimension; /* in the view */
  int original;  /* the same dimension as the user counts it, for messages */
  int rank;      /* with `sizes`, the shape of the index */
  int64_t sizes[RANK_LIMIT];
  int64_t *positions; /* in row-major order */
};

/* Checks `*position` against a dimension of `size`, and turns a negative one, which counts from the
 * end, into a plain one. Fails in PyTorch's words, naming `dimension`, if it is out of bounds. */
bool gather_check_index(struct request *request, int64_t *position, int dimension, int64_t size);

/* Reads a dense tensor of integers into the picker's shape and positions, without checking their
 * bounds. Fails if it is unreadable or over GATHER_LIMIT. */
bool gather_read_integers(struct request *request, const struct tensor *index,
                          struct picker *picker);

/* Reads a dense mask into one picker for each of its dimensions: picker d gets coordinate d of
 * every true element. Fails if it is unreadable or over GATHER_LIMIT. */
bool gather_read_mask(struct request *request, const struct tensor *mask, struct picker *pickers);

/* Changes `view` to hold only the picked elements. There must be at least one picker, and they must
 * be in the order of their dimensions. Their shapes are broadcast together. That shape replaces the
 * picked dimensions if those are neighbours, and otherwise goes first. Fails if the shapes
 * disagree, a position is out of bounds or the result is too large; `view` is then of no use. */
bool gather_apply(struct request *request, struct tensor *view, struct picker *pickers, int count);
