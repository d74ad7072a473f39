/* From a dense tensor to a picture, without losing a lone NaN or outlier. */
#pragma once

#include "tensor/picture.h"
#include "tensor/tensor.h"

enum picture_kind { PICTURE_AUTO, PICTURE_HEAT, PICTURE_RGB };

/* A heat map has the last dimension across and all the others stacked down, and each cell keeps
 * its value of largest magnitude. An image is CHW or HWC, and each cell keeps its mean. */
bool downsample(struct target *target, const struct tensor *tensor, enum picture_kind kind,
                int most_across, int most_down, struct picture *picture);
