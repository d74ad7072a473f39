/* Filling the cells of an image, each with the mean of its pixels. */
#pragma once

#include "analysis/kernels.h"
#include "tensor/picture.h"
#include "tensor/tensor.h"

/* `picture` has its geometry and empty cells. `stored` has rows, columns and channels, with a size
 * of 1 for each that only repeats. A read that fails, or an interrupt, sets the request's error. */
void image_draw(struct request *request, const struct tensor *stored, struct scan_means means,
                struct picture *picture);
