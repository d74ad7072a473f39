/* The std::string keys of PyTorch's dicts, objects and modules. */
#pragma once

#include "tensor/keyed.h"

/* Returns an entry that has only its key: the std::string at `string`. If that is no sound string,
 * sets the request's error. */
struct keyed_entry torch_string_key(struct program *program, uint64_t string);
