#include "adapters/onnxruntime/dense.h"

#include "adapters/onnxruntime/device.h"
#include "adapters/onnxruntime/element_type.h"
#include "adapters/raw.h"
#include "program/memory.h"

#include <inttypes.h>

/* The members that are in the same place in every known release. */
enum {
  BUFFER_AT = 0,
  ALLOCATOR_AT = 8, /* the one that will free the buffer; null if the tensor does not own it */
  RANK_AT = 24,
  SIZES_AT = 32, /* points at the inline sizes, or where the pointer to those on the heap does */
  INLINE_SIZES_AT = 40,
  HEAP_SIZES_AT = 80,
  ELEMENT_TYPE_AT = 88,
  ELEMENT_TYPE_AFTER_STRIDES_AT = 152,
};

enum { INLINE_RANK_LIMIT = 5 };

/* A build for training states the same release, but keeps strides before the element type. */
static void refuse_build_with_strides(struct program *program,
                                      const struct onnxruntime_release *release, uint64_t address) {
  if (onnxruntime_is_element_type(program, memory_word(program, address + ELEMENT_TYPE_AT)))
    return;
  uint64_t moved = memory_word_or_zero(program, address + ELEMENT_TYPE_AFTER_STRIDES_AT);
  if (onnxruntime_is_element_type(program, moved))
    error_set(&program->request->error, ERROR_UNKNOWN_LAYOUT,
              "this ONNX Runtime %s was built with strided tensors, as for training",
              release->number);
}

static void read_shape(struct program *program, uint64_t address, struct raw_shape *shape) {
  shape->rank = raw_rank(program->request, (int64_t)memory_word(program, address + RANK_AT));
  if (shape->rank == 0)
    return;
  uint64_t sizes = memory_word(program, address + SIZES_AT);
  uint64_t own_sizes = shape->rank <= INLINE_RANK_LIMIT
                           ? address + INLINE_SIZES_AT
                           : memory_word(program, address + HEAP_SIZES_AT);
  if (sizes != own_sizes)
    error_set(&program->request->error, ERROR_INVALID,
              "its %d sizes at 0x%" PRIx64 " are not its own", shape->rank, sizes);
  memory_read(program, sizes, shape->sizes, (size_t)shape->rank * sizeof *shape->sizes);
}

struct tensor *onnxruntime_read_dense(struct program *program,
                                      const struct onnxruntime_release *release, uint64_t address) {
  struct request *request = program->request;
  refuse_build_with_strides(program, release, address);
  struct onnxruntime_element_type element =
      onnxruntime_read_element_type(program, memory_word(program, address + ELEMENT_TYPE_AT));
  struct raw_shape shape = {.order = STRIDES_ROW_MAJOR};
  read_shape(program, address, &shape);
  struct onnxruntime_device device = onnxruntime_read_device(program, release->layout, address);
  uint64_t buffer = memory_word(program, address + BUFFER_AT);
  bool owns_buffer = memory_word(program, address + ALLOCATOR_AT) != 0;
  int64_t byte_offset = (int64_t)memory_word(program, address + release->layout->byte_offset_at);
  if (byte_offset < 0)
    error_set(&request->error, ERROR_INVALID, "a byte offset of %" PRId64, byte_offset);
  if (!request_ok(request))
    return tensor_create(request);

  uint64_t data = buffer ? buffer + (uint64_t)byte_offset : 0;
  struct tensor *tensor = raw_view(request, element.dtype, program->memory, data, &shape);
  if (element.is_decoded) {
    tensor->storage_offset = byte_offset / element.dtype->size;
    tensor->is_borrowed = buffer && !owns_buffer;
  } else {
    tensor->form = FORM_OPAQUE;
    tensor->reason = arena_format(request->arena, "<opaque: %s elements>", element.dtype->name);
  }
  tensor_add_attribute(request, tensor, "pinned", ATTRIBUTE_FLAG, device.is_pinned);
  tensor_add_text_attribute(request, tensor, "release", release->number);
  return raw_on_device(program, tensor, device.name);
}
