/* Choosing the inner loops of the scans. arch/kernel.h says what each does. */
#pragma once

#include "arch/kernel.h"
#include "tensor/dtype.h"

/* For any processor. The tests hold the others to its results. */
extern const struct kernels kernels_portable;

enum { KERNEL_LIMIT = VECTOR_KERNEL_LIMIT + 1 };

/* Fills in the versions that this processor can run, fastest first and the portable one last.
 * Returns how many. */
int kernels_available(const struct kernels *kernels[KERNEL_LIMIT]);

/* How a scan is to run. Zeros give the fastest way, and no choice changes an answer. */
struct scan_means {
  int threads;                   /* at most; 0 for one on each processor */
  const struct kernels *kernels; /* null for the fastest */
};

/* Returns the kernels that `means` asks for. */
const struct kernels *kernels_chosen(struct scan_means means);

/* INPUT_OTHER if no kernel takes this dtype as it is stored. */
enum kernel_input kernel_input_of(const struct dtype *dtype);
