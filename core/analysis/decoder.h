/* Turning many elements of one dtype into doubles, by the fastest way that there is for it. */
#pragma once

#include "analysis/kernels.h"

enum { BYTE_VALUES = 256 };

struct decoder {
  const struct dtype *dtype;
  const struct kernels *kernels;
  enum kernel_input input;
  bool has_table;
  double table[BYTE_VALUES]; /* for a dtype of one byte that no kernel takes */
};

void decoder_init(struct decoder *decoder, const struct dtype *dtype,
                  const struct kernels *kernels);

/* Gives what dtype_decode_reals does. Any thread may call it. */
void decoder_run(const struct decoder *decoder, const void *bytes, size_t count, double *values);
