/* cv::Mat. Under clang its members are not in the debug information, so it has tables. */
#pragma once

#include "layout/framework.h"
#include "tensor/item.h"

extern const struct framework opencv_framework;

/* Reads a cv::Mat as a tensor in the request's arena. If it has several channels, they become the
 * last dimension. Sets the request's error if there is no layout or the object makes no sense. */
item_reader opencv_item_mat;
