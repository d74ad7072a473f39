/* A DispatchKeySet: one bit for each back end, then one for each functionality. The bits move
 * from release to release. */
#pragma once

#include "adapters/torch/fields.h"

/* False for a key that this release does not have. */
bool torch_keys_have(struct target *target, uint64_t keys, const char *functionality);

/* The highest back end, as in `CPUBit`. Empty if there is none. */
const char *torch_keys_backend(struct target *target, uint64_t keys);

/* The first key that may change what a tensor's storage means, other than `expected`; or null.
 * It is an error if the set is not one that a CPU tensor can have, though it claims to be. */
const char *torch_keys_unexpected(struct target *target, uint64_t keys, const char *expected);

/* `CPU, ADInplaceOrView, AutogradCPU, AutocastCPU`. */
const char *torch_keys_names(struct target *target, uint64_t keys);
