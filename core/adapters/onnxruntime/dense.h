/* An onnxruntime::Tensor, which is always dense and row-major. */
#pragma once

#include "adapters/onnxruntime/release.h"
#include "tensor/tensor.h"

/* Reads the one at `address`, which `release` made. The class has no vtable, so the caller must
 * know that one is there. The result is in the request's arena and is never null. Sets the
 * request's error if its members do not agree with each other. */
struct tensor *onnxruntime_read_dense(struct program *program,
                                      const struct onnxruntime_release *release, uint64_t address);
