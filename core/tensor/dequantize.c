#include "tensor/dequantize.h"

#include "base/numbers.h"
#include "tensor/elements.h"

#include <string.h>

enum { NUMBERS_AT_ONCE = 1024, PACKED_BYTES_AT_ONCE = 1 << 16, SPREAD_AT_ONCE = 4096 };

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

/* Reads `count` packed elements that follow one another from `place`, which may be in mid-block. */
static void read_run(struct request *request, const struct tensor *tensor, int64_t place,
                     int64_t count, float *values) {
  const struct packing *packing = tensor->dtype->packing;
  unsigned char bytes[PACKED_BYTES_AT_ONCE];
  int64_t most = PACKED_BYTES_AT_ONCE / packing->bytes;
  int64_t skipped = (int64_t)((uint64_t)place % (uint64_t)packing->elements);
  for (int64_t done = 0; done < count;) {
    int64_t blocks = MIN((skipped + count - done - 1) / packing->elements + 1, most);
    space_read(tensor->space, request, READ_DATA, tensor_address_of(tensor, place + done), bytes,
               (size_t)(blocks * packing->bytes));
    for (int64_t i = 0; i < blocks; i++) {
      int64_t wanted = MIN(packing->elements - skipped, count - done);
      if (wanted == packing->elements) {
        packing->unpack(bytes + i * packing->bytes, values + done);
      } else {
        float whole[PACKED_ELEMENTS_LIMIT];
        packing->unpack(bytes + i * packing->bytes, whole);
        memcpy(values + done, whole + skipped, (size_t)wanted * sizeof *values);
      }
      done += wanted;
      skipped = 0;
    }
  }
}

/* Evenly spaced elements of a box. */
struct packed_line {
  int64_t count;
  int64_t step;       /* from one to the next in the tensor, which is positive */
  int64_t value_step; /* and among the box's values */
};

static void read_line(struct request *request, const struct tensor *tensor, int64_t place,
                      struct packed_line line, float *values) {
  if (line.step == 1 && line.value_step == 1) {
    read_run(request, tensor, place, line.count, values);
    return;
  }
  /* What lies between the elements is unpacked with them, unless that is whole blocks. */
  bool skips_blocks = line.step > tensor->dtype->packing->elements;
  int64_t most = skips_blocks ? 1 : SPREAD_AT_ONCE / line.step;
  float spread[SPREAD_AT_ONCE] = {0};
  for (int64_t done = 0; done < line.count && request_ok(request); done += most) {
    int64_t some = MIN(line.count - done, most);
    read_run(request, tensor, place + done * line.step, (some - 1) * line.step + 1, spread);
    for (int64_t i = 0; i < some; i++)
      values[(done + i) * line.value_step] = spread[i * line.step];
  }
}

static bool is_one_run(const struct tensor *tensor, const struct box *box) {
  int64_t inner = 1;
  for (int d = tensor->rank - 1; d >= 0; d--) {
    if (box->sizes[d] > 1 && tensor->place.direct.strides[d] != inner)
      return false;
    inner *= box->sizes[d];
  }
  return !tensor->place.table;
}

/* The dimension along which the box's elements are evenly spaced and closest, or -1 if none. */
static int closest_dimension(const struct tensor *tensor, const struct box *box) {
  const int64_t *strides = tensor->place.direct.strides;
  int closest = -1;
  for (int d = 0; d < tensor->rank; d++)
    if (box->sizes[d] > 1 && strides[d] > 0 && !tensor->place.pick.strides[d] &&
        (closest < 0 || strides[d] < strides[closest]))
      closest = d;
  return closest;
}

static void read_lines(struct request *request, const struct tensor *tensor, const struct box *box,
                       int along, int64_t count, float *values) {
  struct packed_line line = {
      .count = box->sizes[along], .step = tensor->place.direct.strides[along], .value_step = 1};
  for (int d = along + 1; d < tensor->rank; d++)
    line.value_step *= box->sizes[d];
  for (int64_t number = 0; number < count / line.count && request_ok(request); number++) {
    int64_t inner = number % line.value_step;
    int64_t position = (number - inner) * line.count + inner;
    int64_t index[RANK_LIMIT];
    int64_t rest = position;
    for (int d = tensor->rank - 1; d >= 0; d--) {
      index[d] = box->start[d] + rest % box->sizes[d];
      rest /= box->sizes[d];
    }
    read_line(request, tensor, mapping_at(&tensor->place, index, tensor->rank), line,
              values + position);
  }
}

/* Returns false, having read nothing, if each dimension is gathered, repeated or reversed. */
static bool read_packed(struct request *request, const struct tensor *tensor, const struct box *box,
                        int64_t count, float *values) {
  if (is_one_run(tensor, box)) {
    read_run(request, tensor, mapping_at(&tensor->place, box->start, tensor->rank), count, values);
    return true;
  }
  int along = closest_dimension(tensor, box);
  if (along >= 0)
    read_lines(request, tensor, box, along, count, values);
  return along >= 0;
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
