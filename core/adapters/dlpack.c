#include "adapters/dlpack.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "target/containers.h"
#include "target/memory.h"

#include <inttypes.h>

/* DLPack's numbers never change. They are here because a program's header may be older than the
 * library that made the tensor. */
static const char *const DEVICES[] = {
    [1] = "cpu", "cuda", "cpu",          "opencl", [7] = "vulkan", "metal",   "vpi",  "rocm",
    "cpu",       "ext",  "cuda_managed", "oneapi", "webgpu",       "hexagon", "maia", "trn"};
static const char *const CODES[] = {"int",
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

static const char *name_dtype(struct target *target, uint64_t code, uint64_t bits, uint64_t lanes) {
  if (code >= COUNT_OF(CODES) || bits == 0 || lanes == 0) {
    error_set(&target->error, ERROR_INVALID,
              "a dtype of code %" PRIu64 ", %" PRIu64 " bits and %" PRIu64 " lanes", code, bits,
              lanes);
    return "";
  }
  return code >= FIRST_CODE_OF_FIXED_WIDTH
             ? CODES[code]
             : arena_format(&target->arena, "%s%" PRIu64, CODES[code], bits);
}

static struct tensor *read_tensor(struct target *target, struct value value) {
  uint64_t bits = raw_member(target, value, "dtype.bits"),
           lanes = raw_member(target, value, "dtype.lanes");
  struct raw_shape shape = {
      raw_rank(target, (int64_t)raw_member(target, value, "ndim") + (lanes > 1)),
      .order = STRIDES_ROW_MAJOR};
  const char *name = name_dtype(target, raw_member(target, value, "dtype.code"), bits, lanes);
  uint64_t device = raw_member(target, value, "device.device_type|ctx.device_type");
  int rank = raw_rank(target, shape.rank - (lanes > 1));
  uint64_t strides = raw_member(target, value, "strides");
  if (device >= COUNT_OF(DEVICES) || !DEVICES[device])
    error_set(&target->error, ERROR_INVALID, "%" PRIu64 " is not a DLPack device", device);
  memory_read_constant(target, raw_member(target, value, "shape"), shape.sizes,
                       (size_t)rank * sizeof(int64_t));
  if (!target_ok(target))
    return tensor_create(target);
  if (strides) {
    shape.order = STRIDES_IN_ELEMENTS;
    memory_read_constant(target, strides, shape.strides, (size_t)rank * sizeof(int64_t));
  }
  if (lanes > 1) { /* an element is a short vector, which becomes the last axis */
    for (int d = 0; d < rank; d++)
      shape.strides[d] = saturating_product(shape.strides[d], (int64_t)lanes);
    shape.sizes[rank] = (int64_t)lanes;
    shape.strides[rank] = 1;
  }
  const struct dtype *dtype = dtype_named(name);
  bool is_known = dtype && 8 * (uint64_t)dtype->size == bits;
  uint64_t data = raw_member(target, value, "data"),
           offset = raw_member(target, value, "byte_offset");
  struct tensor *tensor = raw_view(target, is_known ? dtype : raw_dtype_unknown(target, name),
                                   data ? data + offset : 0, &shape);
  tensor->storage_offset = (int64_t)(offset / (uint64_t)tensor->dtype->size);
  if (!is_known)
    tensor->reason =
        arena_format(&target->arena, "<opaque: %s elements of %" PRIu64 " bits>", name, bits);
  int index = (int)raw_member(target, value, "device.device_id|ctx.device_id");
  return raw_on_device(target, tensor,
                       string_equals(DEVICES[device], "cpu")
                           ? "cpu"
                           : arena_format(&target->arena, "%s:%d", DEVICES[device], index));
}

struct item dlpack_item(struct target *target, struct value value) {
  struct value version, inner = value;
  bool is_versioned = value_member(target, value, "version.major", &version);
  /* Another major version may be laid out in any way. */
  if (is_versioned && value_integer(target, version) != 1)
    error_set(&target->error, ERROR_INVALID,
              "its major version is %" PRId64 ", and only 1 is known",
              value_integer(target, version));
  value_member(target, value, "dl_tensor", &inner);
  struct tensor *tensor = read_tensor(target, inner);
  if (is_versioned && raw_member(target, value, "flags") & FLAG_READ_ONLY)
    tensor->why_read_only = "its producer marked it read-only";
  return item_from_tensor(tensor);
}
