#include "adapters/opencv.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "layout/build.h"
#include "program/symbols.h"

#include <inttypes.h>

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

/* From the lowest bit up, `flags` holds the depth, the number of channels less one, and a magic
 * number. The first two share TYPE_BITS. */
enum { DEPTH_BITS_V4 = 3, DEPTH_BITS_V5 = 5, TYPE_BITS = 12, MAGIC_SHIFT = 16, MAGIC = 0x42ff };
enum { RANK_LIMIT_V4 = 32, RANK_LIMIT_V5 = 10 };
enum { CODE_LIMIT = 16 }; /* how much of a version function is looked at */

static const char *const DEPTHS[] = {"uint8",   "int8",    "uint16",  "int16",    "int32",
                                     "float32", "float64", "float16", "bfloat16", "bool",
                                     "uint64",  "int64",   "uint32"};

static uint64_t read_field(struct program *program, struct value mat, int field) {
  return layout_field_read_value(program, build_field(program, &opencv_framework, field), mat);
}

/* The sizes or the steps. OpenCV 5 keeps them inside, and OpenCV 4 points to them. */
static struct value find_array(struct program *program, struct value mat, int field, bool is_v5) {
  if (is_v5)
    return value_beside(mat, type_from_handle(program, 0),
                        build_address(program, &opencv_framework, 0, field));
  return value_untyped(program, read_field(program, mat, field));
}

static uint64_t read_entry(struct program *program, struct value array, uint64_t index,
                           size_t size) {
  return value_unsigned(program, value_beside(array, array.type, index * size), size);
}

static void read_dimensions(struct program *program, struct value mat, uint64_t rank, bool is_v5,
                            struct raw_shape *shape) {
  struct value sizes = find_array(program, mat, F_SIZES, is_v5);
  struct value steps = find_array(program, mat, F_STEPS, is_v5);
  for (uint64_t d = 0; d < rank; d++) {
    shape->sizes[d] = (int32_t)read_entry(program, sizes, d, sizeof(int32_t));
    shape->strides[d] = (int64_t)read_entry(program, steps, d, sizeof(int64_t));
  }
}

struct item opencv_item_mat(struct program *program, struct value mat) {
  bool is_v5 = build_has(program, &opencv_framework, F_SHAPE_LAYOUT);
  uint64_t flags = read_field(program, mat, F_FLAGS);
  uint64_t rank = read_field(program, mat, F_RANK);
  uint64_t data = read_field(program, mat, F_DATA);
  unsigned depth_bits = is_v5 ? DEPTH_BITS_V5 : DEPTH_BITS_V4;
  uint64_t depth = low_bits(flags, depth_bits);
  uint64_t channels = (low_bits(flags, TYPE_BITS) >> depth_bits) + 1;
  if (flags >> MAGIC_SHIFT != MAGIC || depth >= COUNT_OF(DEPTHS))
    error_set(&program->request->error, ERROR_INVALID,
              "its flags, 0x%" PRIx64 ", are not a cv::Mat's", flags);
  if (rank > (is_v5 ? RANK_LIMIT_V5 : RANK_LIMIT_V4))
    error_set(&program->request->error, ERROR_INVALID, "a rank of %" PRIu64, rank);
  if (!request_ok(program->request))
    return item_from_text("");

  const struct dtype *dtype = dtype_named(DEPTHS[depth]);
  struct raw_shape shape = {.rank = (int)rank, .order = STRIDES_IN_BYTES};
  /* With no dimensions it is an empty matrix, or in OpenCV 5 a scalar if it has data. */
  if (rank == 0 && !data)
    shape.rank = 2;
  read_dimensions(program, mat, rank, is_v5, &shape);
  if (rank && data && shape.strides[rank - 1] != (int64_t)channels * dtype->size)
    error_set(&program->request->error, ERROR_INVALID,
              "its last step is not the size of its elements");
  if (channels > 1) {
    shape.sizes[shape.rank] = (int64_t)channels;
    shape.strides[shape.rank] = dtype->size;
    shape.rank++;
  }

  struct tensor *tensor = raw_view(program->request, dtype, program->memory, data, &shape);
  uint64_t limit = read_field(program, mat, F_LIMIT);
  if (limit) {
    uint64_t start = read_field(program, mat, F_START);
    raw_require_within(program->request, tensor, start, limit - start);
  }
  tensor_add_attribute(program->request, tensor, "channels", ATTRIBUTE_COUNT, (int64_t)channels);
  return item_from_tensor(raw_on_host(program->request, tensor));
}

/* Returns 0 if the library has no such function, or it does more than return a constant. */
static int constant_returned_by(struct program *program, struct module *library, const char *name) {
  struct machine_code code = symbols_function_code(program, library, name, CODE_LIMIT);
  uint32_t constant;
  return code.size > 0 && program->architecture->find_returned_int32(code, &constant)
             ? (int)constant
             : 0;
}

/* OpenCV keeps cv::Mat the same throughout a major release. */
static bool identify(struct program *program, struct build_identity *identity) {
  framework_survey(program, identity, (const char *[]){NULL});
  identity->major = constant_returned_by(program, identity->library, "_ZN2cv15getVersionMajorEv");
  identity->minor = constant_returned_by(program, identity->library, "_ZN2cv15getVersionMinorEv");
  identity->traits = arena_format(program->request->arena, "opencv major=%d", identity->major);
  return true;
}

static bool fits(struct program *program, const struct layout *layout, struct module *library) {
  (void)program;
  (void)library;
  return layout->fields[F_STEPS].bit_size > 0;
}

const struct framework opencv_framework = {
    .title = "OpenCV",
    .stem = "libopencv_core",
    .schema = SCHEMA("opencv", OPENCV_TYPES, OPENCV_FIELDS),
    .files = {.library_folders = "{.,lib,lib64,lib/*}",
              .include_folders = "{..,../..}/include{/opencv[0-9],}",
              .release_files = "opencv2/core/version.hpp",
              .major = "#define CV_VERSION_MAJOR",
              .minor = "#define CV_VERSION_MINOR"},
    .identify = identify,
    .fits = fits,
};
