#include "adapters/paddle/paddle.h"

#include "adapters/paddle/schema.h"
#include "adapters/raw.h"
#include "base/numbers.h"
#include "layout/build.h"
#include "target/memory.h"
#include "target/rtti.h"

#include <inttypes.h>
#include <string.h>

#define READ(object, field) build_read(target, &paddle_framework, object, field)
#define ADDRESS(object, field) build_address(target, &paddle_framework, object, field)
#define NAME_OF(type, number) build_enumerator(target, &paddle_framework, type, number)

enum { NAME_LIMIT = 200, LOD_LEVELS_SHOWN = 8, LOD_OFFSETS_SHOWN = 64 };

bool paddle_is_tensor(struct target *target, uint64_t address) {
  return rtti_is_a(target, address, "phi::TensorBase");
}

static int read_dims(struct target *target, uint64_t dense, int rank_field, int field,
                     int64_t *numbers) {
  int64_t rank = sign_extend(READ(dense, rank_field), 32);
  if (rank < -1 || rank > build_field(target, &paddle_framework, field).bit_size / 64 ||
      rank > RANK_LIMIT)
    error_set(&target->error, ERROR_INVALID, "a rank of %" PRId64, rank);
  if (target_ok(target) && rank > 0)
    memory_read(target, ADDRESS(dense, field), numbers, (size_t)rank * sizeof *numbers);
  return target_ok(target) ? (int)rank : -1;
}

/* `{{0, 2, 5}}`, as Paddle writes it. Null if it has none. */
static const char *read_lod(struct target *target, uint64_t lod) {
  uint64_t step = build_type(target, &paddle_framework, T_LEVEL)->size, level = READ(lod, F_BEGIN);
  uint64_t levels = (READ(lod, F_END) - level) / step;
  struct text text = text_create(&target->arena);
  for (uint64_t i = 0; i < MIN(levels, LOD_LEVELS_SHOWN); i++, level += step) {
    uint64_t first = READ(level, F_BEGIN), count = (READ(level, F_END) - first) / sizeof first;
    text_add(&text, "{");
    for (uint64_t k = 0; k < MIN(count, LOD_OFFSETS_SHOWN); k++)
      text_format(&text, "%s%" PRIu64, k ? ", " : "",
                  memory_word(target, first + k * sizeof first));
    text_add(&text, count > LOD_OFFSETS_SHOWN ? ", ...}" : "}");
  }
  return levels ? arena_format(&target->arena, "{%s%s}", text.data,
                               levels > LOD_LEVELS_SHOWN ? "..." : "")
                : NULL;
}

static void attach_allocation(struct target *target, struct tensor *tensor, uint64_t holder,
                              uint64_t offset) {
  rtti_require(target, holder, "phi::Allocation");
  const char *kind = string_lower(&target->arena, NAME_OF(T_PLACE, READ(holder, F_PLACE)));
  int device = (int)sign_extend(READ(holder, F_DEVICE), 8);
  bool is_pinned = string_ends_with(kind, "pinned"),
       is_host = is_pinned || string_equals(kind, "cpu");
  uint64_t start = READ(holder, F_DATA);
  tensor->data = start + offset;
  tensor->storage_offset = (int64_t)(offset / (uint64_t)tensor->dtype->size);
  tensor->device = is_host ? "cpu"
                           : arena_format(&target->arena, "%s:%d",
                                          string_equals(kind, "gpu") ? "cuda" : kind, device);
  raw_require_within(target, tensor, start, READ(holder, F_BYTES));
  raw_on_device(target, tensor, tensor->device);
  tensor_add_text_fact(target, tensor, "place",
                       is_pinned ? arena_format(&target->arena, "%.3s_pinned", kind)
                       : is_host ? kind
                                 : arena_format(&target->arena, "%s:%d", kind, device));
  tensor_add_fact(target, tensor, "storage_bytes", FACT_COUNT, (int64_t)READ(holder, F_BYTES));
}

static struct tensor *without_metadata(struct target *target, const char *reason) {
  struct tensor *tensor = tensor_create(target);
  tensor->reason = reason;
  return tensor;
}

static struct tensor *read_dense(struct target *target, uint64_t dense) {
  const struct class_info *class_info = rtti_require(target, dense, "phi::TensorBase");
  if (!class_is_a(class_info, "phi::DenseTensor"))
    return without_metadata(target,
                            arena_format(&target->arena, "<opaque: %s>", class_name(class_info)));
  struct raw_shape shape = {0};
  shape.rank = read_dims(target, dense, F_RANK, F_SIZES, shape.sizes);
  int stride_count = read_dims(target, dense, F_STRIDE_COUNT, F_STRIDES, shape.strides);
  const char *dtype_name = NAME_OF(T_DTYPE, READ(dense, F_DTYPE));
  const char *layout = NAME_OF(T_LAYOUT, READ(dense, F_LAYOUT));
  uint64_t holder = READ(dense, F_HOLDER);
  if (shape.rank < 0 || string_equals(dtype_name, "UNDEFINED") || !target_ok(target))
    return without_metadata(target, "<undefined>");
  if (stride_count >= 0 && stride_count != shape.rank)
    error_set(&target->error, ERROR_INVALID, "it has %d strides for %d dimensions", stride_count,
              shape.rank);
  shape.order = stride_count < 0 ? STRIDES_ROW_MAJOR : STRIDES_IN_ELEMENTS;

  const struct dtype *dtype = dtype_named(dtype_name = string_lower(&target->arena, dtype_name));
  struct tensor *tensor =
      raw_view(target, dtype ? dtype : raw_dtype_unknown(target, dtype_name), 0, &shape);
  if (!dtype || string_equals(layout, "ONEDNN"))
    tensor->reason = arena_format(&target->arena, "<opaque: %s>", dtype ? "onednn" : dtype_name);
  if (holder)
    attach_allocation(target, tensor, holder, READ(dense, F_OFFSET));
  else {
    tensor->device = "?";
    tensor->reason = tensor_count(tensor) ? "<no data: it has no allocation>" : tensor->reason;
  }
  tensor_add_text_fact(target, tensor, "data_layout", layout);
  tensor_add_text_fact(target, tensor, "lod", read_lod(target, ADDRESS(dense, F_LOD)));
  return tensor;
}

struct item paddle_item_dense(struct target *target, struct value value) {
  return item_from_tensor(read_dense(target, value.address));
}

struct item paddle_item_handle(struct target *target, struct value value) {
  uint64_t impl = memory_word(target, value.address);
  if (!impl)
    return item_from_tensor(without_metadata(target, "<undefined>"));
  struct tensor *tensor = read_dense(target, impl);
  /* A shared_ptr's counts follow its control block's vtable pointer. */
  uint64_t owners = READ(value.address, F_OWNERS);
  if (!rtti_is_a(target, owners, "std::_Mutex_base<(__gnu_cxx::_Lock_policy)2>") ||
      (int32_t)memory_unsigned(target, owners + sizeof owners, sizeof(int32_t)) <= 0)
    error_set(&target->error, ERROR_INVALID, "the tensor at 0x%" PRIx64 " has been freed", impl);
  const char *name = memory_string(target, READ(value.address, F_NAME), NAME_LIMIT);
  tensor_add_text_fact(target, tensor, "name", *name ? name : NULL);
  return item_from_tensor(tensor);
}
