#include "analysis/assign.h"

#include "analysis/order.h"
#include "analysis/pieces.h"
#include "base/numbers.h"
#include "target/memory.h"
#include "tensor/blocks.h"
#include "tensor/elements.h"
#include "tensor/item.h"
#include "tensor/shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SOURCE_LIMIT = 1 << 30, EXACT_OVERLAP_LIMIT = 1 << 22 };

static int compare_places(const void *left, const void *right) {
  int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
  return (a > b) - (a < b);
}

/* A list that names one place twice is allowed, as in PyTorch: the last value stays. */
static bool overlaps_itself(struct target *target, const struct tensor *view) {
  struct tensor *strided = tensor_copy(target, view);
  for (int d = 0; d < view->rank; d++)
    strided->sizes[d] = view->place.pick.strides[d] ? 1 : view->sizes[d];
  strided = order_create(target, strided, NULL, true)->inputs[0];
  int64_t span = view->dtype->size, count = tensor_count(strided), index[RANK_LIMIT];
  bool nests = true;
  for (int d = strided->rank - 1; d >= 0; d--) {
    int64_t stride = llabs(strided->place.direct.strides[d]);
    nests &= stride >= span;
    span += stride * (strided->sizes[d] - 1);
  }
  if (nests || count > EXACT_OVERLAP_LIMIT)
    return !nests;
  int64_t *places =
      ARENA_NEW(&target->arena, int64_t, (size_t)count); /* interleaved, perhaps without touching */
  for (int64_t i = 0; i < count; i++) {
    elements_index_of(strided, i, index);
    places[i] = mapping_at(&strided->place, index, strided->rank);
  }
  qsort(places, (size_t)count, sizeof *places, compare_places);
  for (int64_t i = 1; i < count; i++)
    if (places[i] - places[i - 1] < view->dtype->size)
      return true;
  return false;
}

static const struct tensor *check_destination(struct target *target,
                                              const struct tensor *destination) {
  const char *why = tensor_why_read_only(destination);
  const struct tensor *view =
      memory_require_writable(target) && !why ? pieces_require_dense(target, destination) : NULL;
  if (view && view->all_zeros)
    why = "it is a zero tensor, which has no memory";
  else if (view && memory_is_lent(view->data))
    why = "it is not in the program's memory";
  else if (view && view->quantization && (view->quantization->scales || view->dtype->packing))
    why = "it is quantized per channel, or packed";
  else if (view && tensor_count(view) > 0 && overlaps_itself(target, view))
    why = "several of its elements share one place in memory";
  if (why)
    error_set(&target->error, ERROR_REFUSED, "it cannot be set: %s", why);
  return target_ok(target) ? view : NULL;
}

static struct typed_number quantize(const struct tensor *destination, struct typed_number value) {
  const struct quantization *quantization = destination->quantization;
  double real = value.kind == NUMBER_COMPLEX ? value.number.real
                                             : (double)number_real(value.kind, value.number);
  double level =
      nearbyintf((float)real * (1 / (float)quantization->scale)) + quantization->zero_point;
  double top = ldexp(1, 8 * destination->dtype->size - (destination->dtype->kind == NUMBER_SIGNED));
  double bottom = destination->dtype->kind == NUMBER_SIGNED ? -top : 0;
  return (struct typed_number){NUMBER_REAL,
                               {.real = isnan(level) ? level : fmin(fmax(level, bottom), top - 1)}};
}

/* What must be stored for the destination to read as `value`. */
static bool encode_for(struct target *target, const struct tensor *destination,
                       struct typed_number value, void *bytes) {
  if (!dtype_encode(destination->dtype,
                    destination->quantization ? quantize(destination, value) : value, bytes))
    return target_refuse(target, "%s has no defined conversion to %s",
                         number_text(&target->arena, value.kind, value.number),
                         destination->dtype->name);
  return true;
}

struct conversion {
  struct target *target;
  const struct tensor *destination;
  const struct dtype *from;
  char *bytes;
};

static bool convert_block(void *context, const struct block *block, void *bytes) {
  const struct conversion *conversion = context;
  const struct dtype *from = conversion->from, *to = conversion->destination->dtype;
  char *out = conversion->bytes + block->first * to->size;
  if (from == to)
    memcpy(out, bytes, (size_t)(block->count * to->size));
  for (int64_t i = 0; from != to && i < block->count; i++)
    if (!encode_for(
            conversion->target, conversion->destination,
            (struct typed_number){from->kind, dtype_decode(from, (char *)bytes + i * from->size)},
            out + i * to->size))
      return false;
  return true;
}

struct writing {
  struct target *target;
  const struct tensor *destination;
  bool is_rehearsal;
  uint64_t last_page;
};

/* A rehearsal writes back one byte of each page as it is, to learn that it can be written. */
static bool write_run(struct writing *writing, uint64_t address, const char *bytes, size_t size) {
  if (!writing->is_rehearsal)
    return memory_write(writing->target, address, bytes, size);
  for (uint64_t at = address; at < address + size; at = (at / PAGE_BYTES + 1) * PAGE_BYTES) {
    char byte;
    if (at / PAGE_BYTES != writing->last_page &&
        !(memory_read_data(writing->target, at, &byte, 1) &&
          memory_write(writing->target, at, &byte, 1)))
      return false;
    writing->last_page = at / PAGE_BYTES;
  }
  return true;
}

static bool write_block(void *context, const struct block *block, void *bytes) {
  struct writing *writing = context;
  const struct tensor *destination = writing->destination;
  int last = destination->rank - 1;
  size_t size = (size_t)destination->dtype->size;
  bool solid = last >= 0 && destination->place.direct.strides[last] == (int64_t)size &&
               !destination->place.pick.strides[last];
  uint64_t start = 0;
  size_t length = 0;
  for (int64_t done = 0, run, index[RANK_LIMIT]; done < block->count; done += run) {
    elements_index_of(destination, block->first + done, index);
    uint64_t address =
        destination->data + (uint64_t)mapping_at(&destination->place, index, destination->rank);
    run = solid ? MIN(block->count - done, destination->sizes[last] - index[last]) : 1;
    if (address != start + length) {
      if (length > 0 &&
          !(write_run(writing, start, (char *)bytes + (size_t)done * size - length, length) &&
            target_keep_going(writing->target, "writing",
                              (double)(block->first + done) / (double)tensor_count(destination))))
        return false;
      start = address;
      length = 0;
    }
    length += (size_t)run * size;
  }
  return write_run(writing, start, (char *)bytes + (size_t)block->count * size - length, length);
}

/* `values` is in our own memory, in the destination's dtype. */
static bool write_values(struct target *target, const struct tensor *destination,
                         struct tensor *values) {
  const char *shape = shape_text(&target->arena, values->rank, values->sizes);
  if (!tensor_broadcast(values, destination->rank, destination->sizes))
    return target_refuse(target, "a value of shape %s cannot be broadcast to %s", shape,
                         shape_text(&target->arena, destination->rank, destination->sizes));
  /* Each of these is its own inverse, so reading through them gives what to store. */
  values->negative = destination->negative;
  values->conjugate = destination->conjugate;
  values->byte_swapped = destination->byte_swapped;
  const struct order *order = order_create(target, destination, values, true);
  struct writing writing = {target, order->inputs[0], true, UINT64_MAX};
  if (!blocks_for_each(target, order->inputs[1], "checking", write_block, &writing))
    return false;
  writing.is_rehearsal = false;
  return blocks_for_each(target, order->inputs[1], "writing", write_block, &writing);
}

bool assign_tensor(struct target *target, const struct tensor *destination,
                   const struct tensor *source) {
  if (!(destination = check_destination(target, destination)) ||
      !(source = pieces_require_dense(target, source)))
    return false;
  int64_t size = saturating_product(tensor_count(source), destination->dtype->size);
  if (size > SOURCE_LIMIT)
    return target_refuse(target, "the value is over the limit of 1 GiB: set it in slices");
  struct conversion conversion = {target, destination, blocks_dtype(source),
                                  arena_alloc(&target->arena, (size_t)size, 1)};
  uint64_t copy = memory_lend(target, conversion.bytes, (size_t)size);
  return blocks_for_each(target, source, "reading", convert_block, &conversion) &&
         write_values(target, destination,
                      tensor_over(target, destination->dtype, copy, source->rank, source->sizes));
}

bool assign_number(struct target *target, const struct tensor *destination,
                   struct typed_number value) {
  if (!(destination = check_destination(target, destination)))
    return false;
  const struct dtype *dtype = blocks_dtype(destination);
  if (!dtype_holds(dtype, value))
    return target_refuse(target, "%s does not fit in %s",
                         number_text(&target->arena, value.kind, value.number), dtype->name);
  void *bytes = ARENA_NEW(&target->arena, union number, 1);
  uint64_t copy = memory_lend(target, bytes, sizeof(union number));
  return encode_for(target, destination, value, bytes) &&
         write_values(target, destination, tensor_over(target, destination->dtype, copy, 0, NULL));
}
