/* The tensors that an autograd node keeps for the backward pass. */
#pragma once

#include "adapters/family.h"

/* As the operation `read_saved` of a family. */
struct saved_tensors torch_saved_by(struct program *program, uint64_t node);
