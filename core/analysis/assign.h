/* Changing a tensor's values: the only code that writes to the program. Everything is checked, and
 * all of the source is read, before any value changes. So a refusal changes nothing, and the source
 * may overlap the destination. An interrupt during the writing leaves it partly done.
 *
 * Both functions return false, with the request's error set, if the program cannot be written to,
 * if the destination is read-only, not dense or overlaps itself, or if a value does not convert. */
#pragma once

#include "tensor/encode.h"
#include "tensor/tensor.h"

/* Copies a dense `source` into `destination`, broadcast to its shape and cast to its dtype. Also
 * fails if the shapes disagree, or if the converted source would take over 1 GiB. */
bool assign_tensor(struct request *request, const struct tensor *destination,
                   const struct tensor *source);

/* Sets every element of `destination` to `value`. Also fails if the dtype cannot hold it. */
bool assign_number(struct request *request, const struct tensor *destination,
                   struct typed_number value);
