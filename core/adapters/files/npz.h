/* One array of a NumPy .npz file, which is a zip archive of .npy files. */
#pragma once

#include "adapters/files/keys.h"
#include "tensor/tensor.h"

/* Unpacks the chosen array into a temporary file, and returns it as npy_open does. */
struct tensor *npz_open(struct request *request, const char *path, struct key_choice choice);
