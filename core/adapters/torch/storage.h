/* c10::StorageImpl: where a tensor's bytes are, and whether they can be read. */
#pragma once

#include "adapters/torch/impl.h"

/* 0 if it has no storage, or one of symbolic size. */
int64_t torch_storage_bytes(const struct torch_impl *impl);

/* Points the dense `tensor` at the storage of `impl`, `offset` elements in, or gives it the reason
 * why its values cannot be read. */
void torch_attach_storage(const struct torch_impl *impl, struct tensor *tensor, int64_t offset);

/* Gives `impl->tensor` its strides and storage. `expected_key` is its kind's own, or null. */
void torch_read_strided(struct torch_impl *impl, const char *expected_key);
