/* How elements share bytes: each block of `bytes` bytes holds `elements` of them. A tensor of such
 * a dtype counts its strides in elements. */
#pragma once

struct packing {
  int elements, bytes;
  /* Gives all the elements of a block, before the tensor's own quantization is undone. The block
   * need not be aligned, and may hold any bytes. */
  void (*unpack)(const unsigned char *restrict block, float *restrict values);
};

/* No packed block has more than these. */
enum { PACKED_BYTES_LIMIT = 292, PACKED_ELEMENTS_LIMIT = 256 };
