#include "adapters/frameworks.h"

#include "adapters/family.h"
#include "adapters/numpy.h"
#include "adapters/opencv.h"
#include "adapters/paddle/paddle.h"
#include "adapters/torch/schema.h"

const struct framework *const FRAMEWORKS[] = {&torch_framework, &paddle_framework,
                                              &opencv_framework, NULL};

const struct family *const FAMILIES[] = {&torch_family, &numpy_family, &paddle_family, NULL};
