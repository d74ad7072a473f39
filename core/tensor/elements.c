#include "tensor/elements.h"

#include "base/numbers.h"
#include "target/memory.h"
#include "tensor/box.h"

enum { BLOCK_BYTES = 16384 };

static double dequantize(struct target *target, const struct tensor *tensor, const int64_t *index,
                         double stored) {
  const struct quantization *quantization = tensor->quantization;
  double scale = quantization->scale, zero_point = quantization->zero_point;
  if (quantization->scales) {
    int64_t channel = mapping_at(&quantization->channel, index, tensor->rank);
    union number number;
    elements_read(target, quantization->scales, &channel, 1, &number);
    scale = (double)number_real(quantization->scales->dtype->kind, number);
    elements_read(target, quantization->zero_points, &channel, 1, &number);
    zero_point = (double)number_real(quantization->zero_points->dtype->kind, number);
  }
  return (float)((float)(stored - zero_point) * scale);
}

static union number decode(struct target *target, const struct tensor *tensor, const int64_t *index,
                           const unsigned char *bytes) {
  union number number = dtype_decode(tensor->dtype, bytes);
  if (tensor->quantization)
    number = (union number){.real = dequantize(target, tensor, index, (double)number.integer)};
  if (tensor->negative)
    number = dtype_negate(tensor->dtype, number);
  if (tensor->conjugate)
    number.imag = -number.imag;
  return number;
}

static bool read_packed(struct target *target, const struct tensor *tensor, int64_t *index,
                        int64_t count, union number *numbers) {
  const struct packing *packing = tensor->dtype->packing;
  unsigned char block[PACKED_BYTES_LIMIT];
  uint64_t held = 0;
  for (int64_t i = 0; i < count; i++, index[MAX(tensor->rank - 1, 0)]++) {
    int64_t place = mapping_at(&tensor->place, index, tensor->rank);
    uint64_t address = tensor_address_of(tensor, place);
    if (i == 0 || address != held)
      memory_read_data(target, held = address, block, (size_t)packing->bytes);
    double stored = packing->unpack(block, (int)((uint64_t)place % (uint64_t)packing->elements));
    numbers[i] = (union number){.real = dequantize(target, tensor, index, stored)};
  }
  return target_ok(target);
}

bool elements_read(struct target *target, const struct tensor *tensor, const int64_t *index,
                   int64_t count, union number *numbers) {
  int last = MAX(tensor->rank - 1, 0);
  struct box box;
  box.start[0] = 0;
  for (int d = 0; d < tensor->rank; d++) {
    box.start[d] = index[d];
    box.sizes[d] = 1;
  }
  if (tensor->dtype->packing && tensor->quantization)
    return read_packed(target, tensor, box.start, count, numbers);
  unsigned char block[BLOCK_BYTES];
  int size = tensor->dtype->size;
  while (count > 0) {
    int64_t run = box.sizes[last] = MIN(count, BLOCK_BYTES / size);
    box_read(target, tensor, &box, block);
    for (int64_t i = 0; i < run; i++, box.start[last]++, count--)
      *numbers++ = decode(target, tensor, box.start, block + i * size);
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
