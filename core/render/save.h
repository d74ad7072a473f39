/* Writing dense tensors as NumPy's .npy, or as safetensors. A file appears complete or not at all.
 * Each function fails, with the request's error set, if the file exists and may not be replaced, or
 * cannot be written. */
#pragma once

#include "result/result.h"

struct destination {
  const char *path;
  bool may_replace;
  int threads; /* to read with; 0 for one on each processor */
};

/* Writes one tensor, in the format that the path's ending names. `name` is its key in a safetensors
 * file. A quantized tensor is saved as float32. It also fails if the ending is unknown, the format
 * lacks the dtype, or the tensor cannot be read. */
bool save_tensor(struct request *request, const struct tensor *tensor, const char *name,
                 struct destination destination);

struct keyed_tensors {
  const struct tensor *const *tensors; /* of dtypes that safetensors has */
  const char *const *keys;             /* all different */
  size_t count;
  const struct result *metadata; /* a record of texts; may be null */
};

/* Writes them as one safetensors file. If the only trouble is that some cannot be read, it writes
 * nothing and returns false with no error, and `*failures` is then as batch_read gives it. */
bool save_tensors(struct request *request, const struct keyed_tensors *keyed,
                  struct destination destination, const char *const **failures);
