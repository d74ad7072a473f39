/* Writing a dense tensor as NumPy's .npy, or as safetensors, block by block. */
#pragma once

#include "tensor/tensor.h"

/* Writes the tensor to `path`, whose ending picks the format. The file appears complete or not at
 * all. `name` is the tensor's key in a safetensors file. A quantized tensor is saved as float32.
 * Returns false, with the request's error set, if the ending is unknown, the format lacks the
 * dtype, the file exists and `replace` is false, or reading or writing fails. */
bool save_tensor(struct request *request, const struct tensor *tensor, const char *name,
                 const char *path, bool replace);
