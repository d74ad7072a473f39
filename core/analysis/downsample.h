/* From a dense tensor to a picture, without losing a lone NaN or outlier. */
#pragma once

#include "analysis/kernels.h"
#include "tensor/picture.h"
#include "tensor/tensor.h"

enum picture_kind {
  PICTURE_AUTO, /* an image if the shape looks like one, and otherwise a heat map */
  PICTURE_HEAT, /* the last dimension runs across, and all the others are stacked down */
  PICTURE_RGB,  /* three dimensions, with 3 or 4 channels first or last; a fourth is not drawn */
};

/* Reads all of a dense tensor into `picture`, with at most `most_across` by `most_down` cells,
 * which are in the request's arena. Dimensions of size 1 are ignored, and a broadcast one is read
 * once. A heat map's cell keeps its value of largest magnitude, and an image's keeps the mean.
 * Returns false, with the request's error set, if the tensor is empty, cannot be read, or has the
 * wrong shape for PICTURE_RGB. */
bool downsample(struct request *request, const struct tensor *tensor, enum picture_kind kind,
                int most_across, int most_down, struct scan_means means, struct picture *picture);
