/* ggml's buffers, whose struct is private, and so absent from a program's debug information. */
#pragma once

#include "program/program.h"
#include "tensor/tensor.h"

/* Gives the tensor its `buffer` attribute, and a device and a reason unless the buffer is known to
 * hold plain elements in the host's memory. Returns whether a graph's allocator owns the buffer,
 * and so gives one place to several tensors in turn. Sets the request's error if it is no buffer.
 */
bool ggml_place_in_buffer(struct program *program, struct tensor *tensor, uint64_t buffer);
