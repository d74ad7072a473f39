#include "adapters/paddle/paddle.h"

#include "adapters/paddle/schema.h"
#include "adapters/raw.h"
#include "base/numbers.h"
#include "layout/build.h"
#include "program/memory.h"
#include "program/rtti.h"
#include "python/object.h"

#include <inttypes.h>
#include <string.h>

enum { NAME_LIMIT = 200, LOD_LEVELS_SHOWN = 8, LOD_OFFSETS_SHOWN = 64 };

static uint64_t read_field(struct program *program, uint64_t object, int field) {
  return build_read(program, &paddle_framework, object, field);
}

static uint64_t field_address(struct program *program, uint64_t object, int field) {
  return build_address(program, &paddle_framework, object, field);
}

static const char *read_enumerator(struct program *program, uint64_t object, int field, int type) {
  return build_enumerator(program, &paddle_framework, type, read_field(program, object, field));
}

bool paddle_is_tensor(struct program *program, uint64_t address) {
  return rtti_is_a(program, address, "phi::TensorBase");
}

/* Reads sizes or strides. Returns how many there are, or -1 if they are unset or unreadable. */
static int read_dims(struct program *program, uint64_t dense, int rank_field, int field,
                     int64_t *numbers) {
  int64_t rank = sign_extend(read_field(program, dense, rank_field), 32);
  if (rank < -1 || rank > build_field(program, &paddle_framework, field).bit_size / 64 ||
      rank > RANK_LIMIT)
    error_set(&program->request->error, ERROR_INVALID, "a rank of %" PRId64, rank);
  if (request_ok(program->request) && rank > 0)
    memory_read(program, field_address(program, dense, field), numbers,
                (size_t)rank * sizeof *numbers);
  return request_ok(program->request) ? (int)rank : -1;
}

static void add_lod_level(struct program *program, uint64_t level, struct text *text) {
  uint64_t first = read_field(program, level, F_BEGIN);
  uint64_t count = (read_field(program, level, F_END) - first) / sizeof(uint64_t);
  text_add(text, "{");
  for (uint64_t i = 0; i < MIN(count, LOD_OFFSETS_SHOWN); i++)
    text_format(text, "%s%" PRIu64, i ? ", " : "",
                memory_word(program, first + i * sizeof(uint64_t)));
  text_add(text, count > LOD_OFFSETS_SHOWN ? ", ...}" : "}");
}

/* The "level of detail" says where each sequence of a batch starts. Returns it as Paddle writes it,
 * `{{0, 2, 5}}`, or null if the tensor has none. */
static const char *read_lod(struct program *program, uint64_t lod) {
  uint64_t level_size = build_type(program, &paddle_framework, T_LEVEL)->size;
  uint64_t first = read_field(program, lod, F_BEGIN);
  uint64_t count = (read_field(program, lod, F_END) - first) / level_size;
  if (count == 0)
    return NULL;
  struct text text = text_create(program->request->arena);
  for (uint64_t i = 0; i < MIN(count, LOD_LEVELS_SHOWN); i++)
    add_lod_level(program, first + i * level_size, &text);
  return arena_format(program->request->arena, "{%s%s}", text.data,
                      count > LOD_LEVELS_SHOWN ? "..." : "");
}

/* Where an allocation is, in two spellings. */
struct place_names {
  const char *device; /* as the other adapters name it: `cuda:0` */
  const char *place;  /* as Paddle does: `gpu:0` */
};

static struct place_names read_place(struct program *program, uint64_t holder) {
  const char *kind =
      string_lower(program->request->arena, read_enumerator(program, holder, F_PLACE, T_PLACE));
  int index = (int)sign_extend(read_field(program, holder, F_DEVICE), 8);
  if (string_ends_with(kind, "pinned"))
    return (struct place_names){
        .device = "cpu", .place = arena_format(program->request->arena, "%.3s_pinned", kind)};
  if (string_equals(kind, "cpu"))
    return (struct place_names){.device = "cpu", .place = kind};
  const char *device_kind = string_equals(kind, "gpu") ? "cuda" : kind;
  return (struct place_names){
      .device = arena_format(program->request->arena, "%s:%d", device_kind, index),
      .place = arena_format(program->request->arena, "%s:%d", kind, index)};
}

static void attach_allocation(struct program *program, struct tensor *tensor, uint64_t holder,
                              uint64_t offset) {
  rtti_require(program, holder, "phi::Allocation");
  struct place_names names = read_place(program, holder);
  uint64_t start = read_field(program, holder, F_DATA);
  tensor->data = start + offset;
  tensor->storage_offset = (int64_t)(offset / (uint64_t)tensor->dtype->size);
  tensor->device = names.device;
  raw_require_within(program->request, tensor, start, read_field(program, holder, F_BYTES));
  raw_on_device(program, tensor, tensor->device);
  tensor_add_text_attribute(program->request, tensor, "place", names.place);
  tensor_add_attribute(program->request, tensor, "storage_bytes", ATTRIBUTE_COUNT,
                       (int64_t)read_field(program, holder, F_BYTES));
}

static struct tensor *read_dense(struct program *program, uint64_t dense) {
  const struct class_info *class_info = rtti_require(program, dense, "phi::TensorBase");
  if (!class_is_a(class_info, "phi::DenseTensor"))
    return tensor_with_reason(
        program->request,
        arena_format(program->request->arena, "<opaque: %s>", class_name(class_info)));
  struct raw_shape shape = {0};
  shape.rank = read_dims(program, dense, F_RANK, F_SIZES, shape.sizes);
  int stride_count = read_dims(program, dense, F_STRIDE_COUNT, F_STRIDES, shape.strides);
  const char *dtype_name = read_enumerator(program, dense, F_DTYPE, T_DTYPE);
  const char *layout = read_enumerator(program, dense, F_LAYOUT, T_LAYOUT);
  uint64_t holder = read_field(program, dense, F_HOLDER);
  if (shape.rank < 0 || string_equals(dtype_name, "UNDEFINED") || !request_ok(program->request))
    return tensor_with_reason(program->request, "<undefined>");
  if (stride_count >= 0 && stride_count != shape.rank)
    error_set(&program->request->error, ERROR_INVALID, "it has %d strides for %d dimensions",
              stride_count, shape.rank);
  shape.order = stride_count < 0 ? STRIDES_ROW_MAJOR : STRIDES_IN_ELEMENTS;

  dtype_name = string_lower(program->request->arena, dtype_name);
  const struct dtype *dtype = dtype_named(dtype_name);
  struct tensor *tensor =
      raw_view(program->request, dtype ? dtype : raw_dtype_unknown(program->request, dtype_name),
               program->memory, 0, &shape);
  if (!dtype || string_equals(layout, "ONEDNN"))
    tensor->reason =
        arena_format(program->request->arena, "<opaque: %s>", dtype ? "onednn" : dtype_name);
  if (holder) {
    attach_allocation(program, tensor, holder, read_field(program, dense, F_OFFSET));
  } else {
    tensor->device = "?";
    if (tensor_count(tensor) != 0)
      tensor->reason = "<no data: it has no allocation>";
  }
  tensor_add_text_attribute(program->request, tensor, "data_layout", layout);
  tensor_add_text_attribute(program->request, tensor, "lod",
                            read_lod(program, field_address(program, dense, F_LOD)));
  return tensor;
}

struct item paddle_item_dense(struct program *program, struct value value) {
  return item_from_tensor(read_dense(program, value_require_address(program, value)));
}

/* Whether a shared_ptr's control block is live. Its use count follows its vtable pointer. */
static bool has_owners(struct program *program, uint64_t control_block) {
  if (!rtti_is_a(program, control_block, "std::_Mutex_base<(__gnu_cxx::_Lock_policy)2>"))
    return false;
  return (int32_t)memory_unsigned(program, control_block + sizeof(uint64_t), sizeof(int32_t)) > 0;
}

static uint64_t read_handle_field(struct program *program, struct value handle, int field) {
  return layout_field_read_value(program, build_field(program, &paddle_framework, field), handle);
}

struct item paddle_item_handle(struct program *program, struct value value) {
  uint64_t impl = value_word(program, value);
  if (!impl)
    return item_from_tensor(tensor_with_reason(program->request, "<undefined>"));
  struct tensor *tensor = read_dense(program, impl);
  if (!has_owners(program, read_handle_field(program, value, F_OWNERS)))
    error_set(&program->request->error, ERROR_INVALID, "the tensor at 0x%" PRIx64 " has been freed",
              impl);
  const char *name = memory_string(program, read_handle_field(program, value, F_NAME), NAME_LIMIT);
  tensor_add_text_attribute(program->request, tensor, "name", *name ? name : NULL);
  return item_from_tensor(tensor);
}

/* ---- As a family. A Python tensor starts with a handle. */

static uint64_t handle_in(struct program *program, uint64_t python_object) {
  struct python_object found = {0};
  python_object_at(program, python_object, &found);
  return found.body;
}

struct item paddle_item_python(struct program *program, struct value value) {
  struct item item =
      paddle_item_handle(program, value_untyped(program, handle_in(program, value.address)));
  item.tensor->object = value.address;
  return item;
}

static bool has_python_type(const struct python_type *type) {
  return python_type_is_a(type, "Tensor");
}

static uint64_t object_of_python(struct python *python, uint64_t object) {
  uint64_t impl = memory_word(python->program, python_body_of(python, object));
  return paddle_is_tensor(python->program, impl) ? object : 0;
}

static struct tensor *read_python(struct program *program, uint64_t object) {
  return paddle_item_python(program, value_untyped(program, object)).tensor;
}

static void read_storage(struct program *program, uint64_t object, struct storage_facts *storage) {
  uint64_t dense = memory_word(program, handle_in(program, object));
  storage->object = read_field(program, dense, F_HOLDER);
  if (!storage->object)
    return;
  storage->start = read_field(program, storage->object, F_DATA);
  storage->bytes = read_field(program, storage->object, F_BYTES);
}

static void read_roles(struct program *program, uint64_t object, uint64_t *memo,
                       struct roles *roles) {
  (void)memo;
  struct python_object found;
  roles->python_object = object;
  roles->is_parameter =
      python_object_at(program, object, &found) && python_is_a(program, &found, "EagerParamBase");
}

const struct family paddle_family = {
    .title = "Paddle",
    .has_python_type = has_python_type,
    .object_of_python = object_of_python,
    .read = read_python,
    .read_storage = read_storage,
    .read_roles = read_roles,
};
