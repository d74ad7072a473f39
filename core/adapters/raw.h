/* Memory that no framework's object describes. */
#pragma once

#include "tensor/item.h"

/* The dtype whose elements have this C++ type, or null. */
const struct dtype *raw_dtype_of_type(struct target *target, const struct type *type);

/* Nothing says which device `data` is on, so it is read only if the program could read it too.
 * `strides` count elements; null means row-major. */
struct tensor *raw_tensor(struct target *target, const struct dtype *dtype, uint64_t data, int rank,
                          const int64_t *sizes, const int64_t *strides);
