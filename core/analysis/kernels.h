/* Choosing the inner loop of `tensor stats`. arch/kernel.h says what one does. */
#pragma once

#include "arch/kernel.h"
#include "tensor/dtype.h"

/* In plain C, for any processor. The tests hold the others to its results. */
kernel kernel_portable;

enum { KERNEL_LIMIT = VECTOR_KERNEL_LIMIT + 1 };

/* Fills in the versions that this processor can run, fastest first and the portable one last.
 * Returns how many. */
int kernels_available(kernel *kernels[KERNEL_LIMIT]);

/* INPUT_OTHER if no kernel takes this dtype as it is stored. */
enum kernel_input kernel_input_of(const struct dtype *dtype);
