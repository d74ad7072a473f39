#include "tensor/elements.h"

#include "base/numbers.h"
#include "memory/space.h"
#include "tensor/box.h"

enum { BUFFER_BYTES = 16384 };

struct scaling elements_scaling_at(struct request *request, const struct tensor *tensor,
                                   const int64_t *index) {
  const struct quantization *quantization = tensor->quantization;
  struct scaling scaling = {.scale = quantization->scale, .zero_point = quantization->zero_point};
  if (quantization->scales) {
    int64_t channel = mapping_at(&quantization->channel, index, tensor->rank);
    union number number;
    elements_read(request, quantization->scales, &channel, 1, &number);
    scaling.scale = (double)number_real(quantization->scales->dtype->kind, number);
    elements_read(request, quantization->zero_points, &channel, 1, &number);
    scaling.zero_point = (double)number_real(quantization->zero_points->dtype->kind, number);
  }
  return scaling;
}

static double dequantize(struct request *request, const struct tensor *tensor, const int64_t *index,
                         double stored) {
  return scaling_apply(elements_scaling_at(request, tensor, index), stored);
}

static union number decode(struct request *request, const struct tensor *tensor,
                           const int64_t *index, const unsigned char *bytes) {
  union number number = dtype_decode(tensor->dtype, bytes);
  if (tensor->quantization)
    number = (union number){.real = dequantize(request, tensor, index, (double)number.integer)};
  if (tensor->negative)
    number = dtype_negate(tensor->dtype, number);
  if (tensor->conjugate)
    number.imag = -number.imag;
  return number;
}

/* A tensor of rank 0 is read as a row of one element. */
static int row_dimension(const struct tensor *tensor) {
  return MAX(tensor->rank - 1, 0);
}

/* Moves `index` past the elements that it reads. */
static bool read_packed(struct request *request, const struct tensor *tensor, int64_t *index,
                        int64_t count, union number *numbers) {
  const struct packing *packing = tensor->dtype->packing;
  unsigned char block[PACKED_BYTES_LIMIT];
  float unpacked[PACKED_ELEMENTS_LIMIT];
  uint64_t block_address = 0;
  for (int64_t i = 0; i < count; i++) {
    int64_t place = mapping_at(&tensor->place, index, tensor->rank);
    uint64_t address = tensor_address_of(tensor, place);
    if (i == 0 || address != block_address) {
      space_read(tensor->space, request, READ_DATA, address, block, (size_t)packing->bytes);
      packing->unpack(block, unpacked);
      block_address = address;
    }
    double stored = unpacked[(uint64_t)place % (uint64_t)packing->elements];
    numbers[i] = (union number){.real = dequantize(request, tensor, index, stored)};
    index[row_dimension(tensor)]++;
  }
  return request_ok(request);
}

bool elements_read(struct request *request, const struct tensor *tensor, const int64_t *index,
                   int64_t count, union number *numbers) {
  int last = row_dimension(tensor);
  struct box box;
  box.start[0] = 0;
  for (int d = 0; d < tensor->rank; d++) {
    box.start[d] = index[d];
    box.sizes[d] = 1;
  }
  if (tensor->dtype->packing && tensor->quantization)
    return read_packed(request, tensor, box.start, count, numbers);
  unsigned char buffer[BUFFER_BYTES];
  int size = tensor->dtype->size;
  int64_t done = 0;
  while (done < count) {
    int64_t run = MIN(count - done, BUFFER_BYTES / size);
    box.sizes[last] = run;
    box_read(request, tensor, &box, buffer);
    for (int64_t i = 0; i < run; i++) {
      numbers[done + i] = decode(request, tensor, box.start, buffer + i * size);
      box.start[last]++;
    }
    done += run;
  }
  return request_ok(request);
}

int64_t elements_read_integer(struct request *request, const struct tensor *tensor,
                              int64_t position) {
  union number number = {0};
  return elements_read_flat(request, tensor, position, 1, &number) ? number.integer : 0;
}

void elements_index_of(const struct tensor *tensor, int64_t position, int64_t *index) {
  for (int d = tensor->rank - 1; d >= 0; d--) {
    index[d] = position % tensor->sizes[d];
    position /= tensor->sizes[d];
  }
}

bool elements_read_flat(struct request *request, const struct tensor *tensor, int64_t first,
                        int64_t count, union number *numbers) {
  int last = tensor->rank - 1;
  int64_t done = 0;
  while (done < count) {
    int64_t index[RANK_LIMIT];
    elements_index_of(tensor, first + done, index);
    int64_t left_in_row = last < 0 ? 1 : tensor->sizes[last] - index[last];
    int64_t run = MIN(count - done, left_in_row);
    if (!elements_read(request, tensor, index, run, numbers + done))
      return false;
    done += run;
  }
  return true;
}
