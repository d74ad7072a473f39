/* The components of a nested tensor. */
#pragma once

#include "tensor/tensor.h"

/* A dense view of the buffer. It is an error if the tables place it outside. */
struct tensor *ragged_component(struct target *target, const struct tensor *tensor, int64_t number);
