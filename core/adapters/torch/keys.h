/* Decodes a c10::DispatchKeySet, passed here as its 64 bits in `keys`. It has one bit for each back
 * end (CPU, CUDA), then one for each functionality (Dense, Conjugate). The bits move from release
 * to release, so each function needs a layout, and sets the request's error if there is none. */
#pragma once

#include "adapters/torch/fields.h"

/* Whether the set has the functionality of this name. False if this release has no such key. */
bool torch_keys_have(struct program *program, uint64_t keys, const char *functionality);

/* Returns the name of the set's highest back end, such as `CPUBit`, or "" if it has none. The name
 * belongs to the layout. */
const char *torch_keys_backend(struct program *program, uint64_t keys);

/* Looks for a key that may change what a tensor's storage means, so that its values must not be
 * shown. Returns the first one's name, or null if there is none. `expected` names one more key that
 * the caller understands, or is null. Sets the request's error if the back end is the CPU but no
 * CPU tensor could have this set, which suggests that the layout is for another release. */
const char *torch_keys_unexpected(struct program *program, uint64_t keys, const char *expected);

/* Returns the set as PyTorch prints it, `CPU, ADInplaceOrView, AutogradCPU, AutocastCPU`. The text
 * is valid for this request. Sets the request's error if a bit is set that stands for no key. */
const char *torch_keys_names(struct program *program, uint64_t keys);
