/* The names of PyTorch's devices. The strings that these return are static, or last at least as
 * long as the request's arena. */
#pragma once

#include "adapters/torch/fields.h"

/* Reads a c10::Device and returns its name: `cpu`, `cuda:0`. Sets the request's error if it is
 * unreadable or damaged. */
const char *torch_device_name(struct program *program, struct value device);

/* The same for the device that is `field` of the object at `object`. */
const char *torch_device_in(struct program *program, uint64_t object, enum torch_field field);

/* Returns the program's name for a DeviceType's enumerator: `cuda` for `CUDA`, and for
 * `PrivateUse1` whatever the program has renamed it to. */
const char *torch_device_type_name(struct program *program, const char *enumerator);

/* Returns the name of the device that a user has spelled, in upper or lower case, with or without
 * an index such as `:0`. Returns null if it is none. Sets the request's error if there is no
 * layout. */
const char *torch_device_spelled(struct program *program, const char *spelling);
