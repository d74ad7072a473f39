/* Where an ONNX Runtime tensor's elements are, according to its OrtMemoryInfo. */
#pragma once

#include "adapters/onnxruntime/release.h"

struct onnxruntime_device {
  const char *name; /* as the other adapters spell it: `cpu`, `cuda:1` */
  bool is_pinned;   /* it is host memory that a device can reach too, and its name is `cpu` */
};

/* Reads it from the onnxruntime::Tensor at `tensor`. The name is never null, and lasts for the
 * request. Sets the request's error if the numbers stand for no device. */
struct onnxruntime_device onnxruntime_read_device(struct program *program,
                                                  const struct onnxruntime_layout *layout,
                                                  uint64_t tensor);
