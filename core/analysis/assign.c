#include "analysis/assign.h"

#include "analysis/order.h"
#include "base/numbers.h"
#include "memory/buffer_space.h"
#include "tensor/blocks.h"
#include "tensor/dense_parts.h"
#include "tensor/elements.h"
#include "tensor/item.h"
#include "tensor/shape.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SOURCE_BYTES_LIMIT = 1 << 30 };

/* With more elements than this, strides that interleave are taken to overlap. */
enum { EXACT_OVERLAP_LIMIT = 1 << 22 };

static int compare_places(const void *left, const void *right) {
  return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Whether each stride steps over all that the later dimensions cover, which rules out overlap. The
 * dimensions must be in storage order. */
static bool strides_nest(const struct tensor *tensor) {
  int64_t span = tensor->dtype->size;
  for (int d = tensor->rank - 1; d >= 0; d--) {
    int64_t stride = llabs(tensor->place.direct.strides[d]);
    if (stride < span)
      return false;
    span += stride * (tensor->sizes[d] - 1);
  }
  return true;
}

static bool any_elements_overlap(struct request *request, const struct tensor *tensor) {
  int64_t count = tensor_count(tensor);
  int64_t *places = ARENA_NEW(request->arena, int64_t, (size_t)count);
  for (int64_t i = 0; i < count; i++) {
    int64_t index[RANK_LIMIT];
    elements_index_of(tensor, i, index);
    places[i] = mapping_at(&tensor->place, index, tensor->rank);
  }
  qsort(places, (size_t)count, sizeof *places, compare_places);
  for (int64_t i = 1; i < count; i++)
    if (places[i] - places[i - 1] < tensor->dtype->size)
      return true;
  return false;
}

/* Gathered dimensions are left out. A list that names one place twice is allowed, as in PyTorch:
 * the last value stays. */
static bool overlaps_itself(struct request *request, const struct tensor *view) {
  struct tensor *strided = tensor_copy(request, view);
  for (int d = 0; d < view->rank; d++)
    if (view->place.pick.strides[d] != 0)
      strided->sizes[d] = 1;
  const struct tensor *stored = order_create_whole(request, strided, NULL)->inputs[0];
  if (strides_nest(stored))
    return false;
  /* The dimensions interleave, but perhaps without touching. */
  return tensor_count(stored) > EXACT_OVERLAP_LIMIT || any_elements_overlap(request, stored);
}

/* Null if nothing is in the way. */
static const char *why_view_is_unwritable(struct request *request, const struct tensor *view) {
  if (view->all_zeros)
    return "it is a zero tensor, which has no memory";
  if (!view->space->is_program_memory)
    return "it is not in the program's memory";
  if (view->quantization && (view->quantization->scales || view->dtype->packing))
    return "it is quantized per channel, or packed";
  if (tensor_count(view) > 0 && overlaps_itself(request, view))
    return "several of its elements share one place in memory";
  return NULL;
}

/* Returns the dense tensor to write to, or null with an error. */
static const struct tensor *require_destination(struct request *request,
                                                const struct tensor *destination) {
  /* That the program cannot be changed at all is said before anything about this tensor. */
  const struct space *space = tensor_unwrap(destination)->space;
  if (space && space->is_program_memory && !space_require_writable(space, request))
    return NULL;
  const struct tensor *view = NULL;
  const char *why = tensor_why_read_only(destination);
  if (!why) {
    view = tensor_require_dense(request, destination);
    if (!view)
      return NULL;
    why = why_view_is_unwritable(request, view);
  }
  if (why)
    error_set(&request->error, ERROR_REFUSED, "it cannot be set: %s", why);
  return request_ok(request) ? view : NULL;
}

static double clamp_to_integer_range(const struct dtype *dtype, double level) {
  int bits = CHAR_BIT * dtype->size;
  if (dtype->kind == NUMBER_SIGNED)
    return fmin(fmax(level, -ldexp(1, bits - 1)), ldexp(1, bits - 1) - 1);
  return fmin(fmax(level, 0), ldexp(1, bits) - 1);
}

static struct typed_number quantize(const struct tensor *destination, struct typed_number value) {
  const struct quantization *quantization = destination->quantization;
  double real = value.kind == NUMBER_COMPLEX ? value.number.real
                                             : (double)number_real(value.kind, value.number);
  double level =
      nearbyintf((float)real * (1 / (float)quantization->scale)) + quantization->zero_point;
  if (!isnan(level)) /* a NaN is kept, so that encoding refuses it */
    level = clamp_to_integer_range(destination->dtype, level);
  return (struct typed_number){.kind = NUMBER_REAL, .number.real = level};
}

/* Writes to `bytes` what must be stored for the destination to read as `value`. */
static bool encode_for(struct request *request, const struct tensor *destination,
                       struct typed_number value, void *bytes) {
  struct typed_number stored = destination->quantization ? quantize(destination, value) : value;
  if (!dtype_encode(destination->dtype, stored, bytes))
    return request_refuse(request, "%s has no defined conversion to %s",
                          number_text(request->arena, value.kind, value.number),
                          destination->dtype->name);
  return true;
}

struct conversion {
  struct request *request;
  const struct tensor *destination;
  const struct dtype *source_dtype;
  char *converted; /* the whole source, row-major and in the destination's dtype */
};

static bool convert_block(void *context, const struct block *block, void *bytes) {
  const struct conversion *conversion = context;
  const struct dtype *from = conversion->source_dtype;
  const struct dtype *to = conversion->destination->dtype;
  char *output = conversion->converted + block->first * to->size;
  if (from == to) {
    memcpy(output, bytes, (size_t)(block->count * to->size));
    return true;
  }
  for (int64_t i = 0; i < block->count; i++) {
    struct typed_number value = {
        .kind = from->kind,
        .number = dtype_decode(from, (char *)bytes + i * from->size),
    };
    if (!encode_for(conversion->request, conversion->destination, value, output + i * to->size))
      return false;
  }
  return true;
}

struct writing {
  struct request *request;
  const struct tensor *destination;
  bool is_rehearsal;  /* only learn whether every page can be written */
  uint64_t last_page; /* the one that the rehearsal tried most recently */
};

/* Bytes that go to consecutive addresses, and so need only one write. */
struct write_run {
  uint64_t address;
  const char *bytes;
  size_t size;
};

/* Writes back one byte of each page as it is. */
static bool rehearse_run(struct writing *writing, const struct write_run *run) {
  struct space *space = writing->destination->space;
  uint64_t end = run->address + run->size;
  for (uint64_t at = run->address; at < end;
       at = (at / SMALLEST_PAGE_BYTES + 1) * SMALLEST_PAGE_BYTES) {
    if (at / SMALLEST_PAGE_BYTES == writing->last_page)
      continue;
    char byte;
    if (!space_read(space, writing->request, READ_DATA, at, &byte, 1) ||
        !space_write(space, writing->request, at, &byte, 1))
      return false;
    writing->last_page = at / SMALLEST_PAGE_BYTES;
  }
  return true;
}

static bool flush_run(struct writing *writing, const struct write_run *run) {
  if (writing->is_rehearsal)
    return rehearse_run(writing, run);
  return space_write(writing->destination->space, writing->request, run->address, run->bytes,
                     run->size);
}

static bool write_block(void *context, const struct block *block, void *bytes) {
  struct writing *writing = context;
  const struct tensor *destination = writing->destination;
  int last = destination->rank - 1;
  size_t size = (size_t)destination->dtype->size;
  bool rows_are_solid = last >= 0 && destination->place.direct.strides[last] == (int64_t)size &&
                        destination->place.pick.strides[last] == 0;
  struct write_run run = {.bytes = bytes};
  int64_t done = 0;
  while (done < block->count) {
    int64_t index[RANK_LIMIT];
    elements_index_of(destination, block->first + done, index);
    uint64_t address =
        destination->data + (uint64_t)mapping_at(&destination->place, index, destination->rank);
    if (address != run.address + run.size) {
      double progress = (double)(block->first + done) / (double)tensor_count(destination);
      if (run.size > 0 &&
          (!flush_run(writing, &run) || !request_keep_going(writing->request, "writing", progress)))
        return false;
      run = (struct write_run){.address = address, .bytes = (char *)bytes + (size_t)done * size};
    }
    int64_t count = 1;
    if (rows_are_solid)
      count = MIN(block->count - done, destination->sizes[last] - index[last]);
    run.size += (size_t)count * size;
    done += count;
  }
  return flush_run(writing, &run);
}

/* `values` is in our own memory, in the destination's dtype. */
static bool write_values(struct request *request, const struct tensor *destination,
                         struct tensor *values) {
  const char *shape = shape_text(request->arena, values->rank, values->sizes);
  if (!tensor_broadcast(values, destination->rank, destination->sizes))
    return request_refuse(request, "a value of shape %s cannot be broadcast to %s", shape,
                          shape_text(request->arena, destination->rank, destination->sizes));
  /* Each of these is its own inverse, so reading through them gives what to store. */
  values->negative = destination->negative;
  values->conjugate = destination->conjugate;
  values->byte_swapped = destination->byte_swapped;
  const struct order *order = order_create_whole(request, destination, values);
  struct writing writing = {
      .request = request,
      .destination = order->inputs[0],
      .is_rehearsal = true,
      .last_page = UINT64_MAX,
  };
  if (!blocks_for_each_paced(request, order->inputs[1], destination, "checking", write_block,
                             &writing))
    return false;
  writing.is_rehearsal = false;
  return blocks_for_each_paced(request, order->inputs[1], destination, "writing", write_block,
                               &writing);
}

bool assign_tensor(struct request *request, const struct tensor *destination,
                   const struct tensor *source) {
  destination = require_destination(request, destination);
  if (!destination)
    return false;
  source = tensor_require_dense(request, source);
  if (!source)
    return false;
  int64_t size = saturating_product(tensor_count(source), destination->dtype->size);
  if (size > SOURCE_BYTES_LIMIT)
    return request_refuse(request, "the value is over the limit of 1 GiB: set it in slices");
  struct conversion conversion = {
      .request = request,
      .destination = destination,
      .source_dtype = blocks_dtype(source),
      .converted = arena_alloc(request->arena, (size_t)size, 1),
  };
  struct space *copy = buffer_space_create(request->arena, conversion.converted, (size_t)size);
  if (!blocks_for_each(request, source, "reading", convert_block, &conversion))
    return false;
  struct tensor *values =
      tensor_over(request, destination->dtype, copy, 0, source->rank, source->sizes);
  return write_values(request, destination, values);
}

bool assign_number(struct request *request, const struct tensor *destination,
                   struct typed_number value) {
  destination = require_destination(request, destination);
  if (!destination)
    return false;
  const struct dtype *dtype = blocks_dtype(destination);
  if (!dtype_holds(dtype, value))
    return request_refuse(request, "%s does not fit in %s",
                          number_text(request->arena, value.kind, value.number), dtype->name);
  void *bytes = ARENA_NEW(request->arena, union number, 1); /* room for an element of any dtype */
  struct space *copy = buffer_space_create(request->arena, bytes, sizeof(union number));
  if (!encode_for(request, destination, value, bytes))
    return false;
  struct tensor *scalar = tensor_over(request, destination->dtype, copy, 0, 0, NULL);
  return write_values(request, destination, scalar);
}
