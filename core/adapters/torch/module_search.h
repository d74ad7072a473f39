/* Recognising in memory the modules of PyTorch's C++ front end, and TorchScript's. */
#pragma once

#include "adapters/family.h"

/* The family's `recognise_modules` and `module_at`. */
bool torch_recognise_modules(struct program *program, struct object_filter *filter);
const struct keyed *torch_module_at(struct program *program, uint64_t address);
