/* Writing a dense tensor as NumPy's .npy, or as safetensors, block by block. */
#pragma once

#include "tensor/tensor.h"

/* The file appears complete or not at all. `name` is the tensor's key in a safetensors file. */
bool save_tensor(struct target *target, const struct tensor *tensor, const char *name,
                 const char *path, bool replace);
