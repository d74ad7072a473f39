/* The objects by which ONNX Runtime describes a tensor's elements. */
#pragma once

#include "tensor/item.h"

struct onnxruntime_element_type {
  const struct dtype *dtype; /* never null */
  bool is_decoded;           /* if not, `dtype` is only a name, as raw_dtype_unknown gives */
};

/* Whether there is such an object at `address`, which may be wild. */
bool onnxruntime_is_element_type(struct program *program, uint64_t address);

/* Reads the one at `address`. Sets the request's error if there is none, or if its class, its ONNX
 * number and its size do not agree. */
struct onnxruntime_element_type onnxruntime_read_element_type(struct program *program,
                                                              uint64_t address);
