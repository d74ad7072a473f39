/* Going through tensors in the order in which they are stored, while knowing each element's index.
 */
#pragma once

#include "tensor/tensor.h"

enum { INPUT_LIMIT = 2 };

/* Dimensions in some order. A position is an element's place in the original row-major order. */
struct walk {
  int rank;
  int64_t sizes[RANK_LIMIT], weights[RANK_LIMIT];
};

struct order {
  struct tensor *inputs[INPUT_LIMIT]; /* rearranged; the second may be null */
  struct walk stored;
  struct walk repeated; /* the dimensions along which every input only repeats itself */
  int64_t repeats;
};

/* The tensors are dense and of one shape; the first decides the order. Unless `keep_repeats`,
 * the repeated dimensions are left out of the inputs. */
struct order *order_create(struct target *target, const struct tensor *first,
                           const struct tensor *second, bool keep_repeats);

/* Whether the tensor is the same all along dimension `d`. A null one is. */
bool order_only_repeats(struct tensor *tensor, int d);

/* The positions of `count` elements of the walk, from its `first` on. */
void walk_positions(const struct walk *walk, int64_t first, int64_t count, int64_t *positions);
