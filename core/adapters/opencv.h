/* cv::Mat. Under clang its members are not in the debug information, so it has tables. */
#pragma once

#include "layout/framework.h"
#include "tensor/item.h"

extern const struct framework opencv_framework;

item_reader opencv_item_mat;
