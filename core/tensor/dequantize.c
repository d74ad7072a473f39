#include "tensor/dequantize.h"

#include "base/numbers.h"
#include "tensor/elements.h"

#include <string.h>

enum { NUMBERS_AT_ONCE = 1024, PACKED_BYTES_AT_ONCE = 1 << 16 };

/* A loop of this fixed length becomes vector instructions. */
enum { LANES = 16 };

static bool read_one_by_one(struct request *request, const struct tensor *tensor, int64_t first,
                            int64_t count, float *values) {
  union number numbers[NUMBERS_AT_ONCE];
  for (int64_t done = 0; done < count; done += NUMBERS_AT_ONCE) {
    int64_t some = MIN(count - done, NUMBERS_AT_ONCE);
    if (!elements_read_flat(request, tensor, first + done, some, numbers))
      return false;
    for (int64_t i = 0; i < some; i++)
      values[done + i] = (float)numbers[i].real;
  }
  return true;
}

/* The bytes are read into the end of `values`, which is then filled from its start. */
static void read_bytes(struct request *request, const struct tensor *tensor, const struct box *box,
                       int64_t count, float *values) {
  const uint8_t *bytes = (uint8_t *)(values + count) - count;
  box_read(request, tensor, box, (uint8_t *)(values + count) - count);
  /* Flipping the sign bit adds 128 to a signed byte. */
  int bias = tensor->dtype->kind == NUMBER_SIGNED ? -INT8_MIN : 0;
  int64_t done = 0;
  for (; done + LANES <= count; done += LANES) {
    uint8_t some[LANES];
    memcpy(some, bytes + done, LANES);
    for (int lane = 0; lane < LANES; lane++)
      values[done + lane] = (float)((some[lane] ^ bias) - bias);
  }
  for (; done < count; done++)
    values[done] = (float)((bytes[done] ^ bias) - bias);
}

/* `place` and `count` are multiples of the elements in a block. */
static void read_blocks(struct request *request, const struct tensor *tensor, int64_t place,
                        int64_t count, float *values) {
  const struct packing *packing = tensor->dtype->packing;
  unsigned char bytes[PACKED_BYTES_AT_ONCE];
  int64_t most = PACKED_BYTES_AT_ONCE / packing->bytes;
  for (int64_t done = 0; done < count;) {
    int64_t blocks = MIN((count - done) / packing->elements, most);
    space_read(tensor->space, request, READ_DATA, tensor_address_of(tensor, place + done), bytes,
               (size_t)(blocks * packing->bytes));
    for (int64_t i = 0; i < blocks; i++, done += packing->elements)
      packing->unpack(bytes + i * packing->bytes, values + done);
  }
}

/* Returns false, having read nothing, unless the box is one run of whole blocks. */
static bool read_packed(struct request *request, const struct tensor *tensor, const struct box *box,
                        int64_t count, float *values) {
  int64_t inner = 1;
  for (int d = tensor->rank - 1; d >= 0; d--) {
    if (box->sizes[d] > 1 && tensor->place.direct.strides[d] != inner)
      return false;
    inner *= box->sizes[d];
  }
  int64_t place = mapping_at(&tensor->place, box->start, tensor->rank);
  int elements = tensor->dtype->packing->elements;
  if (tensor->place.table || place % elements != 0 || count % elements != 0)
    return false;
  read_blocks(request, tensor, place, count, values);
  return true;
}

static void scale_run(struct scaling scaling, float *values, int64_t count) {
  if (scaling.scale == 1 && scaling.zero_point == 0)
    return;
  int64_t done = 0;
  for (; done + LANES <= count; done += LANES)
    for (int lane = 0; lane < LANES; lane++)
      values[done + lane] = scaling_apply(scaling, values[done + lane]);
  for (; done < count; done++)
    values[done] = scaling_apply(scaling, values[done]);
}

/* How many elements of the box in a row are sure to share a channel. */
static int64_t run_of_one_channel(const struct tensor *tensor, const struct box *box) {
  const struct quantization *quantization = tensor->quantization;
  int64_t run = 1;
  for (int d = tensor->rank - 1; d >= 0; d--) {
    if (quantization->scales &&
        (quantization->channel.direct.strides[d] || quantization->channel.pick.strides[d]))
      break;
    run *= box->sizes[d];
  }
  return run;
}

bool dequantize_box(struct request *request, const struct tensor *tensor, const struct box *box,
                    int64_t first, int64_t count, float *values) {
  if (tensor->negative || tensor->dtype->size > 1)
    return read_one_by_one(request, tensor, first, count, values);
  if (!tensor->dtype->packing)
    read_bytes(request, tensor, box, count, values);
  else if (!read_packed(request, tensor, box, count, values))
    return read_one_by_one(request, tensor, first, count, values);
  int64_t run = run_of_one_channel(tensor, box);
  for (int64_t done = 0; done < count && request_ok(request); done += run) {
    int64_t index[RANK_LIMIT];
    elements_index_of(tensor, first + done, index);
    scale_run(elements_scaling_at(request, tensor, index), values + done, run);
  }
  return request_ok(request);
}
