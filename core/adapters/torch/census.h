/* Every live TensorImpl, found by looking through memory. */
#pragma once

#include "target/regions.h"
#include "tensor/tensor.h"

/* It is small, since there may be millions. torch_tensor_read gives the rest. */
struct census_entry {
  uint64_t address;
  uint64_t storage, start, bytes; /* the StorageImpl, and the memory that it holds; 0 for none */
  uint64_t grad, gradient_of;
  int64_t count; /* of elements */
  const struct dtype *dtype;
  const char *device;
  bool is_parameter, is_view;
};

struct census {
  struct regions regions;
  struct census_entry *entries; /* in order of address */
  size_t count;
  uint64_t plain_class;       /* a Python class that was seen not to be a parameter's */
  const char *why_incomplete; /* null if nothing stood in the way */
};

bool census_take(struct target *target, int threads, struct census *census);
/* Null if no live tensor is there. */
struct census_entry *census_find(const struct census *census, uint64_t address);
/* Of tensors that share a storage, the one to name it by comes first. */
int census_compare_claims(const struct census_entry *a, const struct census_entry *b);
/* The descriptor, with a reason if it cannot all be read. */
struct tensor *census_read(struct target *target, const struct census_entry *entry);
