/* The names that dtypes have in a .safetensors file. */
#pragma once

#include "tensor/dtype.h"

/* Each returns null if the other side has no such dtype. */
const char *safetensors_name_of(const struct dtype *dtype);
const struct dtype *safetensors_dtype_named(const char *name);

/* Returns how many of the file's elements make one of ours, along the last dimension. A byte of
 * float4 is one element to PyTorch, and two to safetensors. */
int safetensors_elements_in_one(const struct dtype *dtype);
