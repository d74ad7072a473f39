/* What FSDP and DistributedDataParallel keep about a model. Nothing here sets an error for memory
 * that is missing or makes no sense. */
#pragma once

#include "base/array.h"
#include "python/python.h"

/* If the Python tensor is a copy into which `fully_shard` gathers a parameter, returns the Python
 * object of that parameter, which is a DTensor. Otherwise returns 0. */
uint64_t torch_sharded_parameter_of(struct python *python, uint64_t tensor);

/* Each address is that of a TensorImpl. */
struct torch_bucket {
  uint64_t tensor;
  const uint64_t *views, *parameters; /* one of each for every gradient in it */
  size_t view_count;
};

/* Returns the buckets of a Python object of the class Reducer, in the request's arena. */
struct array torch_list_buckets(struct python *python, uint64_t reducer);
