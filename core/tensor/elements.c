#include "tensor/elements.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <string.h>

/* Elements this close together are fetched in one read, gaps and all. */
enum { NEAR_BYTES = 256, BLOCK_BYTES = 16384 };

static double real_of(const struct tensor *tensor, union number number) {
  return number_is_integer(tensor->dtype->kind) ? (double)number.integer : number.real;
}

static double dequantize(struct target *target, const struct tensor *tensor, const int64_t *index,
                         int64_t stored) {
  const struct quantization *quantization = tensor->quantization;
  double scale = quantization->scale, zero_point = quantization->zero_point;
  if (quantization->scales) {
    int64_t channel = mapping_at(&quantization->channel, index, tensor->rank);
    union number number;
    elements_read(target, quantization->scales, &channel, 1, &number);
    scale = real_of(quantization->scales, number);
    elements_read(target, quantization->zero_points, &channel, 1, &number);
    zero_point = real_of(quantization->zero_points, number);
  }
  return (float)((float)((double)stored - zero_point) * scale);
}

static union number decode(struct target *target, const struct tensor *tensor, const int64_t *index,
                           const unsigned char *bytes) {
  union number number = dtype_decode(tensor->dtype, bytes);
  if (tensor->dtype->per_byte > 1) {
    unsigned width = 8 / (unsigned)tensor->dtype->per_byte;
    int64_t slot = mapping_at(&tensor->place, index, tensor->rank) % tensor->dtype->per_byte;
    number.integer = (int64_t)low_bits(*bytes >> (slot * width), width);
  }
  if (tensor->quantization)
    number = (union number){.real = dequantize(target, tensor, index, number.integer)};
  if (tensor->negative)
    number = dtype_negate(tensor->dtype, number);
  if (tensor->conjugate)
    number.imag = -number.imag;
  return number;
}

bool elements_read(struct target *target, const struct tensor *tensor, const int64_t *index,
                   int64_t count, union number *numbers) {
  int last = MAX(tensor->rank - 1, 0);
  int64_t at[RANK_LIMIT], stride = tensor->rank ? tensor->place.direct.strides[last] : 0;
  at[0] = 0;
  memcpy(at, index, (size_t)tensor->rank * sizeof *at);
  bool near = stride >= 0 && stride <= NEAR_BYTES && tensor->dtype->per_byte <= 1 &&
              !(tensor->place.table && tensor->place.pick.strides[last]);
  unsigned char block[BLOCK_BYTES + sizeof *numbers];
  while (count > 0) {
    int64_t run = near ? MIN(count, BLOCK_BYTES / MAX(stride, 1)) : 1;
    int64_t place = mapping_at(&tensor->place, at, tensor->rank) / MAX(tensor->dtype->per_byte, 1);
    size_t size = (size_t)((run - 1) * stride + tensor->dtype->size);
    if (tensor->all_zeros)
      memset(block, 0, size);
    else
      memory_read_data(target, tensor->data + (uint64_t)place, block, size);
    for (int64_t i = 0; i < run; i++, at[last]++, count--)
      *numbers++ = decode(target, tensor, at, block + i * stride);
  }
  return target_ok(target);
}

void elements_index_of(const struct tensor *tensor, int64_t position, int64_t *index) {
  for (int d = tensor->rank - 1; d >= 0; d--) {
    index[d] = position % tensor->sizes[d];
    position /= tensor->sizes[d];
  }
}

bool elements_read_flat(struct target *target, const struct tensor *tensor, int64_t first,
                        int64_t count, union number *numbers) {
  int last = tensor->rank - 1;
  for (int64_t done = 0, run, index[RANK_LIMIT]; done < count; done += run) {
    elements_index_of(tensor, first + done, index);
    run = last < 0 ? 1 : MIN(count - done, tensor->sizes[last] - index[last]);
    if (!elements_read(target, tensor, index, run, numbers + done))
      return false;
  }
  return true;
}
