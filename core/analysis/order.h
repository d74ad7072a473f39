/* Reading is fastest in the order in which elements are stored, but answers are given by index. An
 * order rearranges tensors for reading, and remembers the way back. Here an element's position is
 * always its place in the row-major order of the original shape. */
#pragma once

#include "tensor/tensor.h"

/* The most tensors that are read side by side. */
enum { INPUT_LIMIT = 2 };

/* Some of the original dimensions, in the order in which they are gone through, outermost first. */
struct walk {
  int rank;
  int64_t sizes[RANK_LIMIT];
  int64_t weights[RANK_LIMIT]; /* what a step along each dimension adds to the position */
};

struct order {
  struct tensor *inputs[INPUT_LIMIT]; /* rearranged copies; the second may be null */
  struct walk stored;                 /* the dimensions that the inputs now have */
  struct walk repeated;               /* those left out, as every input only repeats along them */
  int64_t repeats; /* how many original elements each element of the inputs stands for */
};

/* Plans the reading of `first`, and of `second` alongside it unless that is null. They must be
 * dense and of one shape, and the first decides the order. Dimensions of size 1 are dropped, and so
 * are the repeated ones unless `keep_repeats`. Reads no memory. The result is in the request's
 * arena. */
struct order *order_create(struct request *request, const struct tensor *first,
                           const struct tensor *second, bool keep_repeats);

/* Returns whether the strides alone show the tensor to be the same all along dimension `d`, as a
 * broadcast one is. A null tensor counts as repeating. The tensor is not changed. */
bool order_only_repeats(struct tensor *tensor, int d);

/* Fills `positions` with those of `count` consecutive elements of the walk, from its element number
 * `first` on. */
void walk_positions(const struct walk *walk, int64_t first, int64_t count, int64_t *positions);
