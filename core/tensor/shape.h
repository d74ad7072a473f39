/* Rearranging and broadcasting dimensions. */
#pragma once

#include "tensor/tensor.h"

/* Stretches a dense tensor to a shape, as broadcasting does. Leading dimensions of size 1 may go.
 * False, with no error, if it cannot be done. */
bool tensor_broadcast(struct tensor *tensor, int rank, const int64_t *sizes);

/* Widens `*rank` and `sizes` to what they and the other shape broadcast to. */
bool shape_broadcast(int *rank, int64_t *sizes, int other_rank, const int64_t *other_sizes);

/* `[2, 3]`. */
const char *shape_text(struct arena *arena, int rank, const int64_t *sizes);

/* Each affine map that follows the tensor's dimensions. Returns how many. */
enum { AFFINE_LIMIT = 4 };
int tensor_affines(struct tensor *tensor, struct affine *affines[AFFINE_LIMIT]);

/* Dimension `d` becomes what dimension `sources[d]` was; with -1, a new one of size 1. */
void tensor_arrange(struct tensor *tensor, int rank, const int *sources);
