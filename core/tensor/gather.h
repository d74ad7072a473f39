/* Indexing by lists and tensors, which turns a view's strides into a table of places. */
#pragma once

#include "tensor/tensor.h"

enum { GATHER_LIMIT = 1 << 24 };

/* Positions along one dimension of a view, arranged in a shape. */
struct picker {
  int dimension, original; /* in the view, and as the user counts */
  int rank;
  int64_t sizes[RANK_LIMIT];
  int64_t *positions;
};

/* Makes a negative position count from the end, or fails in PyTorch's terms. */
bool gather_check_index(struct target *target, int64_t *position, int dimension, int64_t size);

bool gather_read_integers(struct target *target, const struct tensor *index, struct picker *picker);

/* Fills one picker for each of the mask's dimensions. */
bool gather_read_mask(struct target *target, const struct tensor *mask, struct picker *pickers);

/* The pickers are in the order of their dimensions. Their broadcast shape takes their place if
 * those are neighbours, and else goes first. */
bool gather_apply(struct target *target, struct tensor *view, struct picker *pickers, int count);
