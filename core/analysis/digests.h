/* A digest of each of many tensors, which is the same wherever the shape, the dtype and every bit
 * of the values are, whatever the strides, the device and the machine. */
#pragma once

#include "base/digest.h"
#include "tensor/tensor.h"

/* Fills `digests` for `count` dense tensors. It returns what batch_read does: why each could not be
 * read, or null for those that were. */
const char *const *digests_compute(struct request *request, const struct tensor *const *tensors,
                                   size_t count, int threads, struct digest *digests);
