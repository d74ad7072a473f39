/* c10::StorageImpl: where a tensor's bytes are, and whether they can be read. Each function sets
 * the request's error if the storage is unreadable or makes no sense. */
#pragma once

#include "adapters/torch/impl.h"

/* Fails unless there is a live StorageImpl at `storage`. Reused memory may hold what looks like a
 * reference count, so its class is checked too. */
void torch_require_storage(struct program *program, uint64_t storage);

/* Whether an allocator made the storage's bytes for it, rather than its having been given them. */
bool torch_storage_is_own(struct program *program, uint64_t storage);

/* Returns the size in bytes of the storage of the TensorImpl at `impl`; 0 if it has none, or the
 * size is symbolic. */
int64_t torch_storage_bytes(struct program *program, uint64_t impl);

/* Points `tensor`, which has its dtype, device, sizes and strides, at the storage of `impl`,
 * `offset` elements in. If the values cannot be read there (they are on a device, say, or the
 * storage is too small), gives it a reason. The attributes about the storage go to `impl->tensor`.
 */
void torch_attach_storage(const struct torch_impl *impl, struct tensor *tensor, int64_t offset);

/* Makes `impl->tensor` dense, with its strides and storage, or gives it a reason if its storage may
 * not mean what it says. `expected_key` names a dispatch key that the caller understands and that
 * is therefore no such reason, or is null. */
void torch_read_strided(struct torch_impl *impl, const char *expected_key);
