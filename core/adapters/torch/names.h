/* Translates PyTorch's C++ names for dtypes and layouts into Python's. The strings that
 * these return are static or in the request's arena. */
#pragma once

#include "adapters/torch/fields.h"

/* Returns the dtype for a ScalarType's enumerator, such as `Float`. Returns null, without setting
 * an error, for `Undefined` and for one that is newer than this code. */
const struct dtype *torch_dtype_named(struct program *program, const char *enumerator);

/* Returns the dtype whose elements have this type from namespace c10, such as c10::Half, or null
 * for any other type. */
const struct dtype *torch_dtype_of_type(struct program *program, const struct type *type);

/* Returns Python's name for a layout or memory format: `SparseCsr` gives `sparse_csr`, and
 * `ChannelsLast3d` gives `channels_last_3d`. */
const char *torch_snake_case(struct program *program, const char *enumerator);

/* Returns Python's name for a dtype or device type: `BFloat16` gives `bfloat16`, and `Long` gives
 * `int64`. */
const char *torch_lower_case(struct program *program, const char *enumerator);
