/* Filling the cells of a heat map, each with its value of largest magnitude. */
#pragma once

#include "analysis/kernels.h"
#include "tensor/picture.h"
#include "tensor/tensor.h"

/* `picture` has its geometry and empty cells. `stored` is `shown` with a size of 1 for each
 * dimension that only repeats. Coarse dtypes often have two opposite values in a cell. Cells take
 * turns at the sign then, so that neither is favoured. A read that fails, or an interrupt, sets the
 * request's error. */
void heat_map_draw(struct request *request, const struct tensor *shown, const struct tensor *stored,
                   struct scan_means means, struct picture *picture);
