/* A NumPy .npy file as a tensor. Its elements are read from the file as they are needed. */
#pragma once

#include "tensor/tensor.h"

/* Null, with an error, if it is not a whole array of numbers. */
struct tensor *npy_open(struct target *target, const char *path);
