#include "adapters/opencv.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "layout/build.h"
#include "target/memory.h"

#include <inttypes.h>
#include <string.h>

#define OPENCV_TYPES(X) X(MAT, "cv::Mat", "core", "opencv2/core.hpp", NULL)
// clang-format off
#define OPENCV_FIELDS(X) \
  X(FLAGS, MAT, "flags") \
  X(RANK, MAT, "dims") \
  X(DATA, MAT, "data") \
  X(START, MAT, "datastart") \
  X(LIMIT, MAT, "datalimit") \
  X(SIZES, MAT, "size.p") \
  X(STEPS, MAT, "step.p") \
  X(SHAPE_LAYOUT, MAT, "size.layout") /* OpenCV 5 has it, and keeps sizes and steps inside */
// clang-format on
enum { OPENCV_TYPES(SCHEMA_TYPE_ID) };
enum { OPENCV_FIELDS(SCHEMA_FIELD_ID) };

#define READ(field) build_read(target, &opencv_framework, value.address, field)

enum { MAGIC = 0x42ff, DIMENSION_LIMIT = 32, INNER_DIMENSION_LIMIT = 10 };

static const char *const DEPTHS[] = {"uint8",   "int8",    "uint16",  "int16",    "int32",
                                     "float32", "float64", "float16", "bfloat16", "bool",
                                     "uint64",  "int64",   "uint32"};

struct item opencv_item_mat(struct target *target, struct value value) {
  bool is_inside = build_has(target, &opencv_framework, F_SHAPE_LAYOUT);
  unsigned depth_bits = is_inside ? 5 : 3;
  uint64_t flags = READ(F_FLAGS), rank = READ(F_RANK), data = READ(F_DATA);
  uint64_t depth = low_bits(flags, depth_bits), channels = (low_bits(flags, 12) >> depth_bits) + 1;
  if (flags >> 16 != MAGIC || depth >= COUNT_OF(DEPTHS))
    error_set(&target->error, ERROR_INVALID, "its flags, 0x%" PRIx64 ", are not a cv::Mat's",
              flags);
  if (rank > (is_inside ? INNER_DIMENSION_LIMIT : DIMENSION_LIMIT))
    error_set(&target->error, ERROR_INVALID, "a rank of %" PRIu64, rank);
  if (!target_ok(target))
    return item_from_text("");

  const struct dtype *dtype = dtype_named(DEPTHS[depth]);
  /* With no dimensions it is empty, or in OpenCV 5 a scalar if it has data. */
  struct raw_shape shape = {rank || data ? (int)rank : 2, .order = STRIDES_IN_BYTES};
  uint64_t sizes =
      is_inside ? build_address(target, &opencv_framework, value.address, F_SIZES) : READ(F_SIZES);
  uint64_t steps =
      is_inside ? build_address(target, &opencv_framework, value.address, F_STEPS) : READ(F_STEPS);
  for (uint64_t d = 0; d < rank; d++) {
    shape.sizes[d] = (int32_t)memory_unsigned(target, sizes + d * sizeof(int32_t), sizeof(int32_t));
    shape.strides[d] = (int64_t)memory_word(target, steps + d * sizeof(int64_t));
  }
  if (rank && data && shape.strides[rank - 1] != (int64_t)channels * dtype->size)
    error_set(&target->error, ERROR_INVALID, "its last step is not the size of its elements");
  if (channels > 1) {
    shape.sizes[shape.rank] = (int64_t)channels;
    shape.strides[shape.rank++] = dtype->size;
  }
  struct tensor *tensor = raw_view(target, dtype, data, &shape);
  if (READ(F_LIMIT))
    raw_require_within(target, tensor, READ(F_START), READ(F_LIMIT) - READ(F_START));
  tensor_add_fact(target, tensor, "channels", FACT_COUNT, (int64_t)channels);
  return item_from_tensor(raw_on_host(target, tensor));
}

/* On x86-64 such a function is one `mov eax`, or for 0 an `xor`. */
static int constant_returned_by(struct target *target, struct module *library, const char *name) {
  struct symbol function;
  unsigned char code[16] = {0};
  if (symbols_find(target, library, name, &function))
    memory_read_constant(target, function.address, code, MIN(function.size, sizeof code));
  const unsigned char *load = memchr(code, 0xb8, sizeof code - 1);
  return load ? load[1] : 0;
}

/* OpenCV keeps cv::Mat the same throughout a major release. */
static bool identify(struct target *target, struct build_identity *identity) {
  framework_survey(target, identity, (const char *[]){NULL});
  identity->major = constant_returned_by(target, identity->library, "_ZN2cv15getVersionMajorEv");
  identity->minor = constant_returned_by(target, identity->library, "_ZN2cv15getVersionMinorEv");
  identity->traits = arena_format(&target->arena, "opencv major=%d", identity->major);
  return true;
}

static bool fits(struct target *target, const struct layout *layout, struct module *library) {
  (void)target, (void)library;
  return layout->fields[F_STEPS].bit_size > 0;
}

const struct framework opencv_framework = {
    "OpenCV",
    "libopencv_core",
    SCHEMA("opencv", OPENCV_TYPES, OPENCV_FIELDS),
    {"{.,lib,lib64,lib/*}", NULL, "{..,../..}/include{/opencv[0-9],}", "opencv2/core/version.hpp",
     "#define CV_VERSION_MAJOR", "#define CV_VERSION_MINOR", NULL},
    identify,
    fits};
