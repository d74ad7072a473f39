#include "analysis/decoder.h"

void decoder_init(struct decoder *decoder, const struct dtype *dtype,
                  const struct kernels *kernels) {
  decoder->dtype = dtype;
  decoder->kernels = kernels;
  decoder->input = kernel_input_of(dtype);
  decoder->has_table = decoder->input == INPUT_OTHER && dtype->size == 1;
  for (int byte = 0; byte < BYTE_VALUES && decoder->has_table; byte++)
    dtype_decode_reals(dtype, &(uint8_t){(uint8_t)byte}, 1, &decoder->table[byte]);
}

void decoder_run(const struct decoder *decoder, const void *bytes, size_t count, double *values) {
  if (decoder->has_table) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
      values[i] = decoder->table[((const uint8_t *)bytes)[i]];
    return;
  }
  size_t done = decoder->input == INPUT_OTHER ? 0 : count - count % KERNEL_LANES;
  if (done > 0)
    decoder->kernels->widen(decoder->input, bytes, done, values);
  dtype_decode_reals(decoder->dtype, (const char *)bytes + done * (size_t)decoder->dtype->size,
                     count - done, values + done);
}
