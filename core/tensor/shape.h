/* Comparing, rearranging and broadcasting dimensions. Nothing here reads the program's memory or
 * sets an error. */
#pragma once

#include "tensor/tensor.h"

/* Stretches a dense tensor in place to the given shape, as broadcasting does. Leading dimensions of
 * size 1 are dropped if the shape has no room for them. Returns false, leaving the tensor as it
 * was, if it does not broadcast to that shape. */
bool tensor_broadcast(struct tensor *tensor, int rank, const int64_t *sizes);

/* Widens the shape in `*rank` and `sizes` to what it and the other shape broadcast to. Returns
 * false if they disagree, in which case `sizes` may be partly changed. */
bool shape_broadcast(int *rank, int64_t *sizes, int other_rank, const int64_t *other_sizes);

/* Whether its rank and sizes are exactly these. */
bool tensor_has_shape(const struct tensor *tensor, int rank, const int64_t *sizes);

static inline bool tensor_has_shape_of(const struct tensor *tensor, const struct tensor *other) {
  return tensor_has_shape(tensor, other->rank, other->sizes);
}

/* Returns the shape as text, such as `[2, 3]`, in `arena`. */
const char *shape_text(struct arena *arena, int rank, const int64_t *sizes);

enum { AFFINE_LIMIT = 4 };

/* Fills `affines` with pointers to each of the tensor's maps that has a stride for every dimension,
 * and returns how many there are. Whatever changes a dimension must change them all alike. */
int tensor_affines(struct tensor *tensor, struct affine *affines[AFFINE_LIMIT]);

enum { NEW_DIMENSION = -1 };

/* Gives the tensor `rank` dimensions, in place. Dimension `d` becomes what dimension `sources[d]`
 * was, or a new one of size 1 if that is NEW_DIMENSION. Of a dimension that is left out, only the
 * first position remains. */
void tensor_arrange(struct tensor *tensor, int rank, const int *sources);

/* Keeps only `count` positions of dimension `d`, from `first` on, in place. They must all exist. */
void tensor_narrow(struct tensor *tensor, int d, int64_t first, int64_t count);
