/* A NumPy .npy file as a tensor. Its elements are read from the file as they are needed. */
#pragma once

#include "tensor/tensor.h"

/* Returns the array in the file at `path`, which messages call `name`, in the request's arena. The
 * file stays open until the request ends. Returns null with the request's error if the file cannot
 * be opened, is not a .npy file, is damaged or cut short, or holds something other than plain
 * numbers.
 */
struct tensor *npy_open(struct request *request, const char *path, const char *name);
