/* A search may meet millions of tensors, nearly all of a few sorts. The first of each sort is read
 * in full. If that is plain and sound, the others need only have their own numbers checked. */
#pragma once

#include "adapters/family.h"

/* The family's `read_plain`. */
bool torch_read_plain(struct program *program, uint64_t impl, struct plain_tensor *plain);

/* Its `bare_reader_of`. `python_class` is the class of Python's tensors that are no parameters, or
 * 0 if none has been met. */
struct bare_reader torch_bare_reader_of(struct program *program, uint64_t python_class);
