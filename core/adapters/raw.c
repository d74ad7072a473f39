#include "adapters/raw.h"

#include "adapters/torch/names.h"
#include "base/numbers.h"
#include "base/text.h"
#include "target/memory.h"
#include "tensor/shape.h"

#include <inttypes.h>

/* No address space is larger, and below this the sums of offsets cannot overflow. */
static const int64_t EXTENT_LIMIT = INT64_C(1) << 57;

/* For the number types that only their names identify. */
static const struct dtype *dtype_of_type_name(const char *name) {
  static const struct {
    const char *type;
    const char *dtype;
  } NAMES[] = {
      {"std::complex<float>", "complex64"},
      {"std::complex<double>", "complex128"},
      {"__half", "float16"},
      {"Eigen::half", "float16"},
      {"cv::float16_t", "float16"},
      {"cv::hfloat", "float16"},
      {"phi::dtype::float16", "float16"},
      {"__nv_bfloat16", "bfloat16"},
      {"__bf16", "bfloat16"},
      {"Eigen::bfloat16", "bfloat16"},
      {"phi::dtype::bfloat16", "bfloat16"},
  };
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (string_equals(name, NAMES[i].type))
      return dtype_named(NAMES[i].dtype);
  return NULL;
}

const struct dtype *raw_dtype_of_letter(struct arena *arena, char letter, uint64_t size) {
  static const struct {
    char letter;
    const char *stem;
  } KINDS[] = {{'i', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}};
  const struct dtype *dtype = NULL;
  if (letter == 'b' && size == 1)
    dtype = dtype_named("bool");
  for (size_t i = 0; i < COUNT_OF(KINDS); i++)
    if (letter == KINDS[i].letter)
      dtype = dtype_named(arena_format(arena, "%s%" PRIu64, KINDS[i].stem, 8 * size));
  return dtype && dtype_numpy_kind(dtype) ? dtype : NULL;
}

const struct dtype *raw_dtype_of_type(struct target *target, const struct type *type) {
  static const char LETTERS[] = {[TL_TYPE_BOOL] = 'b',
                                 [TL_TYPE_SIGNED] = 'i',
                                 [TL_TYPE_UNSIGNED] = 'u',
                                 [TL_TYPE_FLOAT] = 'f'};
  const struct dtype *named = dtype_of_type_name(type->name);
  if (named)
    return named;
  if (type->kind <= TL_TYPE_FLOAT)
    return raw_dtype_of_letter(&target->arena, LETTERS[type->kind], type->size);
  return torch_dtype_of_type(target, type);
}

const struct dtype *raw_dtype_unknown(struct target *target, const char *name) {
  struct dtype *dtype = ARENA_NEW(&target->arena, struct dtype, 1);
  *dtype = (struct dtype){.name = name, .kind = NUMBER_BITS, .size = 1};
  return dtype;
}

int raw_rank(struct target *target, int64_t rank) {
  if (rank < 0 || rank > RANK_LIMIT)
    error_set(&target->error, ERROR_INVALID, "a rank of %" PRId64, rank);
  return target_ok(target) ? (int)rank : 0;
}

static void set_strides(struct target *target, struct tensor *view, const struct raw_shape *shape) {
  int64_t *strides = view->place.direct.strides;
  switch (shape->order) {
  case STRIDES_ROW_MAJOR: /* tensor_over has set these */
    break;
  case STRIDES_COLUMN_MAJOR: {
    int64_t step = view->dtype->size;
    for (int d = 0; d < shape->rank; d++) {
      strides[d] = step;
      step = saturating_product(step, MAX(shape->sizes[d], 1));
    }
    break;
  }
  case STRIDES_IN_ELEMENTS:
    if (target_ok(target))
      tensor_set_strides(target, view, shape->strides);
    break;
  case STRIDES_IN_BYTES:
    for (int d = 0; d < shape->rank; d++)
      strides[d] = shape->strides[d];
    break;
  }
}

static bool fits_in_address_space(const struct tensor *view) {
  int64_t start, end;
  return tensor_extent(view, &start, &end) && start >= -EXTENT_LIMIT && end <= EXTENT_LIMIT &&
         tensor_count(view) <= EXTENT_LIMIT;
}

struct tensor *raw_view(struct target *target, const struct dtype *dtype, uint64_t data,
                        const struct raw_shape *shape) {
  struct tensor *view = tensor_over(target, dtype, data, shape->rank, shape->sizes);
  for (int d = 0; d < shape->rank; d++)
    if (shape->sizes[d] < 0)
      error_set(&target->error, ERROR_INVALID, "dimension %d has size %" PRId64, d,
                shape->sizes[d]);
  set_strides(target, view, shape);
  if (target_ok(target) && !fits_in_address_space(view))
    error_set(&target->error, ERROR_INVALID, "its sizes overflow: %.200s",
              shape_text(&target->arena, shape->rank, shape->sizes));
  /* A stride that is never taken may be anything, and would overflow later sums. */
  int64_t *strides = view->place.direct.strides;
  for (int d = 0; d < shape->rank; d++)
    if (strides[d] < -EXTENT_LIMIT || strides[d] > EXTENT_LIMIT)
      strides[d] = 0;
  return view;
}

static bool has_elements(struct target *target, const struct tensor *view) {
  return target_ok(target) && !view->reason && tensor_count(view) > 0;
}

struct tensor *raw_on_host(struct target *target, struct tensor *view) {
  int64_t start, end;
  if (!has_elements(target, view) || !tensor_extent(view, &start, &end))
    return view;
  if (view->data == 0)
    error_set(&target->error, ERROR_INVALID, "its data pointer is null");
  else if (!memory_is_host(target, view->data))
    error_set(&target->error, ERROR_INVALID, "%s%.200s at 0x%" PRIx64 " is not in host memory",
              view->dtype->name, shape_text(&target->arena, view->rank, view->sizes), view->data);
  else if (!memory_is_host(target, view->data + (uint64_t)start) ||
           !memory_is_host(target, view->data + (uint64_t)end - 1))
    error_set(&target->error, ERROR_INVALID, "its elements reach beyond the memory at 0x%" PRIx64,
              view->data);
  return view;
}

struct tensor *raw_on_device(struct target *target, struct tensor *view, const char *device) {
  view->device = device;
  if (has_elements(target, view) && !string_equals(device, "cpu"))
    view->reason = "<on device>";
  return raw_on_host(target, view);
}

struct tensor *raw_anywhere(struct target *target, struct tensor *view) {
  if (has_elements(target, view) && view->data && !memory_is_host(target, view->data)) {
    view->device = "?";
    view->reason = "<on device, or not mapped>";
  }
  return raw_on_host(target, view);
}

void raw_require_within(struct target *target, struct tensor *view, uint64_t start, uint64_t size) {
  int64_t first, end;
  if (!has_elements(target, view) || !tensor_extent(view, &first, &end))
    return;
  uint64_t first_offset = view->data + (uint64_t)first - start; /* wraps if it is before `start` */
  uint64_t needed = view->data + (uint64_t)end - start;
  if (first_offset > needed || size > INT64_MAX)
    error_set(&target->error, ERROR_INVALID, "its elements lie outside its storage");
  else if (size > 0 && string_equals(view->device, "cpu") && !memory_is_host(target, start))
    error_set(&target->error, ERROR_INVALID, "its storage at 0x%" PRIx64 " is not in host memory",
              start);
  else if (needed > size)
    view->reason =
        arena_format(&target->arena,
                     "<storage too small: needs %" PRIu64 " bytes, has %" PRIu64 ">", needed, size);
}

void raw_require_within_span(struct target *target, struct tensor *view, const struct span *span) {
  if (!span->is_bounded || view->reason)
    return;
  raw_require_within(target, view, span->first.address, span->bytes);
  if (view->reason && span->is_inside)
    error_set(&target->error, ERROR_INVALID, "%.200s is more than its array holds",
              shape_text(&target->arena, view->rank, view->sizes));
}

struct item raw_lacks_members(struct target *target, const struct type *type) {
  error_set(&target->error, ERROR_UNKNOWN_LAYOUT,
            "the debug information lacks the members of %.200s%s", type->name,
            type->size ? "" : "; with clang, add -fstandalone-debug");
  return item_from_text("");
}

uint64_t raw_member(struct target *target, struct value value, const char *path) {
  struct value member;
  if (value_member(target, value, path, &member))
    return (uint64_t)value_integer(target, member);
  raw_lacks_members(target, value.type);
  return 0;
}
