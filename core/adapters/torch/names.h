/* PyTorch's enumerations as Python spells them. */
#pragma once

#include "adapters/torch/fields.h"

/* From a ScalarType's C++ name. Null for `Undefined`, or one newer than this code. */
const struct dtype *torch_dtype_named(struct target *target, const char *enumerator);

/* Of the c10::Device at `device`: `cpu`, `cuda:0`. */
const char *torch_device_name(struct target *target, uint64_t device);

/* Whether it is spelled like that, in either case. */
bool torch_is_device_name(struct target *target, const char *name);

/* `SparseCsr` gives `sparse_csr`, `ChannelsLast3d` gives `channels_last_3d`. */
const char *torch_snake_case(struct target *target, const char *enumerator);
const char *torch_lower_case(struct target *target, const char *enumerator);
