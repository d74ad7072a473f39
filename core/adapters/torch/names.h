/* Translates PyTorch's C++ names for dtypes, devices and layouts into Python's. The strings that
 * these return are static or in the request's arena. */
#pragma once

#include "adapters/torch/fields.h"

/* Returns the dtype for a ScalarType's enumerator, such as `Float`. Returns null, without setting
 * an error, for `Undefined` and for one that is newer than this code. */
const struct dtype *torch_dtype_named(struct program *program, const char *enumerator);

/* Returns the dtype whose elements have this type from namespace c10, such as c10::Half, or null
 * for any other type. */
const struct dtype *torch_dtype_of_type(struct program *program, const struct type *type);

/* Reads a c10::Device and returns its name: `cpu`, `cuda:0`. Sets the request's error if it is
 * unreadable or damaged. */
const char *torch_device_name(struct program *program, struct value device);

/* The same for the device that is `field` of the object at `object`. */
const char *torch_device_in(struct program *program, uint64_t object, enum torch_field field);

/* Whether `name` is one of this release's device types, in upper or lower case, with or without an
 * index such as `:0`. Sets the request's error if there is no layout. */
bool torch_is_device_name(struct program *program, const char *name);

/* Returns Python's name for a layout or memory format: `SparseCsr` gives `sparse_csr`, and
 * `ChannelsLast3d` gives `channels_last_3d`. */
const char *torch_snake_case(struct program *program, const char *enumerator);

/* Returns Python's name for a dtype or device type: `BFloat16` gives `bfloat16`, and `Long` gives
 * `int64`. */
const char *torch_lower_case(struct program *program, const char *enumerator);
