#include "adapters/dlpack.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/containers.h"
#include "program/memory.h"

#include <inttypes.h>

/* DLPack's numbers never change. They are here because a program's header may be older than the
 * library that made the tensor. Devices 3 and 11 are host memory that CUDA or ROCm has pinned. */
static const char *const DEVICES[] = {
    [1] = "cpu",     [2] = "cuda",     [3] = "cpu",           [4] = "opencl",
    [7] = "vulkan",  [8] = "metal",    [9] = "vpi",           [10] = "rocm",
    [11] = "cpu",    [12] = "ext",     [13] = "cuda_managed", [14] = "oneapi",
    [15] = "webgpu", [16] = "hexagon", [17] = "maia",         [18] = "trn",
};
static const char *const TYPE_CODES[] = {"int",
                                         "uint",
                                         "float",
                                         "opaque",
                                         "bfloat",
                                         "complex",
                                         "bool",
                                         "float8_e3m4",
                                         "float8_e4m3",
                                         "float8_e4m3b11fnuz",
                                         "float8_e4m3fn",
                                         "float8_e4m3fnuz",
                                         "float8_e5m2",
                                         "float8_e5m2fnuz",
                                         "float8_e8m0fnu",
                                         "float6_e2m3fn",
                                         "float6_e3m2fn",
                                         "float4_e2m1fn"};
enum { FIRST_CODE_OF_FIXED_WIDTH = 6, FLAG_READ_ONLY = 1 };

static const char *name_dtype(struct program *program, uint64_t code, uint64_t bits,
                              uint64_t lanes) {
  if (code >= COUNT_OF(TYPE_CODES) || bits == 0 || lanes == 0) {
    error_set(&program->request->error, ERROR_INVALID,
              "a dtype of code %" PRIu64 ", %" PRIu64 " bits and %" PRIu64 " lanes", code, bits,
              lanes);
    return "";
  }
  if (code >= FIRST_CODE_OF_FIXED_WIDTH)
    return TYPE_CODES[code];
  return arena_format(program->request->arena, "%s%" PRIu64, TYPE_CODES[code], bits);
}

/* An element of several lanes is a short vector. It becomes the last of the shape's dimensions. */
static void fill_lane_dimension(struct raw_shape *shape, int64_t lanes) {
  int last = shape->rank - 1;
  for (int d = 0; d < last; d++)
    shape->strides[d] = saturating_product(shape->strides[d], lanes);
  shape->sizes[last] = lanes;
  shape->strides[last] = 1;
}

static struct tensor *view_elements(struct program *program, struct value value,
                                    const char *dtype_name, uint64_t bits,
                                    const struct raw_shape *shape) {
  const struct dtype *dtype = dtype_named(dtype_name);
  bool is_known = dtype && 8 * (uint64_t)dtype->size == bits;
  if (!is_known)
    dtype = raw_dtype_unknown(program->request, dtype_name);
  uint64_t data = raw_member(program, value, "data");
  uint64_t offset = raw_member(program, value, "byte_offset");
  struct tensor *tensor =
      raw_view(program->request, dtype, program->memory, data ? data + offset : 0, shape);
  tensor->storage_offset = (int64_t)(offset / (uint64_t)tensor->dtype->size);
  if (!is_known)
    tensor->reason = arena_format(program->request->arena,
                                  "<opaque: %s elements of %" PRIu64 " bits>", dtype_name, bits);
  return tensor;
}

static struct tensor *read_tensor(struct program *program, struct value value) {
  uint64_t bits = raw_member(program, value, "dtype.bits");
  uint64_t lanes = raw_member(program, value, "dtype.lanes");
  int lane_dimensions = lanes > 1 ? 1 : 0;
  struct raw_shape shape = {
      .rank =
          raw_rank(program->request, (int64_t)raw_member(program, value, "ndim") + lane_dimensions),
      .order = STRIDES_ROW_MAJOR};
  const char *dtype_name =
      name_dtype(program, raw_member(program, value, "dtype.code"), bits, lanes);
  uint64_t device_type = raw_member(program, value, "device.device_type|ctx.device_type");
  size_t array_bytes =
      (size_t)raw_rank(program->request, shape.rank - lane_dimensions) * sizeof(int64_t);
  uint64_t strides = raw_member(program, value, "strides");
  if (device_type >= COUNT_OF(DEVICES) || !DEVICES[device_type])
    error_set(&program->request->error, ERROR_INVALID, "%" PRIu64 " is not a DLPack device",
              device_type);
  memory_read_constant(program, raw_member(program, value, "shape"), shape.sizes, array_bytes);
  if (!request_ok(program->request))
    return tensor_create(program->request);
  if (strides) {
    shape.order = STRIDES_IN_ELEMENTS;
    memory_read_constant(program, strides, shape.strides, array_bytes);
  }
  if (lanes > 1)
    fill_lane_dimension(&shape, (int64_t)lanes);

  struct tensor *tensor = view_elements(program, value, dtype_name, bits, &shape);
  int index = (int)raw_member(program, value, "device.device_id|ctx.device_id");
  const char *device = DEVICES[device_type];
  if (!string_equals(device, "cpu"))
    device = arena_format(program->request->arena, "%s:%d", device, index);
  return raw_on_device(program, tensor, device);
}

struct item dlpack_item(struct program *program, struct value value) {
  struct value version;
  bool is_versioned = value_member(program, value, "version.major", &version);
  /* Another major version may be laid out in any way. */
  if (is_versioned && value_integer(program, version) != 1)
    error_set(&program->request->error, ERROR_INVALID,
              "its major version is %" PRId64 ", and only 1 is known",
              value_integer(program, version));
  struct value inner = value; /* a plain DLTensor has no such member */
  value_member(program, value, "dl_tensor", &inner);
  struct tensor *tensor = read_tensor(program, inner);
  if (is_versioned && (raw_member(program, value, "flags") & FLAG_READ_ONLY))
    tensor->why_read_only = "its producer marked it read-only";
  return item_from_tensor(tensor);
}
