#include "adapters/raw.h"

#include "adapters/torch/names.h"
#include "base/numbers.h"
#include "base/text.h"
#include "gpu/gpu.h"
#include "tensor/shape.h"

#include <inttypes.h>
#include <string.h>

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
      {"complex float", "complex64"}, /* C's, as GCC names them */
      {"complex double", "complex128"},
      {"_Complex float", "complex64"},
      {"_Complex double", "complex128"},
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

const struct dtype *raw_dtype_of_type(struct program *program, const struct type *type) {
  static const char LETTERS[] = {[TL_TYPE_BOOL] = 'b',
                                 [TL_TYPE_SIGNED] = 'i',
                                 [TL_TYPE_UNSIGNED] = 'u',
                                 [TL_TYPE_FLOAT] = 'f'};
  const struct dtype *named = dtype_of_type_name(type->name);
  if (named)
    return named;
  /* Clang gives C's complex types of every size this one name. */
  if (type->kind != TL_TYPE_STRUCT && string_equals(type->name, "complex"))
    return raw_dtype_of_letter(program->request->arena, 'c', type->size);
  if (type->kind <= TL_TYPE_FLOAT)
    return raw_dtype_of_letter(program->request->arena, LETTERS[type->kind], type->size);
  return torch_dtype_of_type(program, type);
}

const struct dtype *raw_dtype_unknown(struct request *request, const char *name) {
  struct dtype *dtype = ARENA_NEW(request->arena, struct dtype, 1);
  *dtype = (struct dtype){.name = name, .kind = NUMBER_BITS, .size = 1};
  return dtype;
}

int raw_rank(struct request *request, int64_t rank) {
  if (rank < 0 || rank > RANK_LIMIT)
    error_set(&request->error, ERROR_INVALID, "a rank of %" PRId64, rank);
  return request_ok(request) ? (int)rank : 0;
}

static void set_strides(struct request *request, struct tensor *view,
                        const struct raw_shape *shape) {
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
    if (request_ok(request))
      tensor_set_strides(request, view, shape->strides);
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

struct tensor *raw_view(struct request *request, const struct dtype *dtype, struct space *space,
                        uint64_t data, const struct raw_shape *shape) {
  struct tensor *view = tensor_over(request, dtype, space, data, shape->rank, shape->sizes);
  for (int d = 0; d < shape->rank; d++)
    if (shape->sizes[d] < 0)
      error_set(&request->error, ERROR_INVALID, "dimension %d has size %" PRId64, d,
                shape->sizes[d]);
  set_strides(request, view, shape);
  if (request_ok(request) && !fits_in_address_space(view))
    error_set(&request->error, ERROR_INVALID, "its sizes overflow: %.200s",
              shape_text(request->arena, shape->rank, shape->sizes));
  /* A stride that is never taken may be anything, and would overflow later sums. */
  int64_t *strides = view->place.direct.strides;
  for (int d = 0; d < shape->rank; d++)
    if (strides[d] < -EXTENT_LIMIT || strides[d] > EXTENT_LIMIT)
      strides[d] = 0;
  return view;
}

static bool has_elements(struct request *request, const struct tensor *view) {
  return request_ok(request) && !view->reason && tensor_count(view) > 0;
}

struct tensor *raw_on_host(struct request *request, struct tensor *view) {
  int64_t start, end;
  if (!has_elements(request, view) || !tensor_extent(view, &start, &end))
    return view;
  if (view->data == 0 && view->space->is_program_memory)
    error_set(&request->error, ERROR_INVALID, "its data pointer is null");
  else if (!space_is_host_memory(view->space, request, view->data))
    error_set(&request->error, ERROR_INVALID, "%s%.200s at 0x%" PRIx64 " is not in host memory",
              view->dtype->name, shape_text(request->arena, view->rank, view->sizes), view->data);
  else if (!space_is_host_memory(view->space, request, view->data + (uint64_t)start) ||
           !space_is_host_memory(view->space, request, view->data + (uint64_t)end - 1))
    error_set(&request->error, ERROR_INVALID, "its elements reach beyond the memory at 0x%" PRIx64,
              view->data);
  return view;
}

bool raw_is_cuda(const char *device) {
  size_t length = strcspn(device, ":0123456789");
  return (length == strlen("cuda") && string_starts_with(device, "cuda")) ||
         (length == strlen("cuda_managed") && string_starts_with(device, "cuda_managed"));
}

const char *raw_move_to_gpu(struct program *program, struct tensor *view,
                            struct address_range storage) {
  const struct gpu *gpu = gpu_of(program);
  if (!gpu)
    return "<on device>";
  if (gpu->why_refused) {
    program->request->is_partial = true;
    return arena_format(program->request->arena, "<not in core: %s>", gpu->why_refused);
  }
  view->space = gpu->space;
  if (!view->note)
    view->note = gpu_find_doubt(program, storage);
  return NULL;
}

static const char *move_alone_to_gpu(struct program *program, struct tensor *view) {
  return raw_move_to_gpu(program, view, (struct address_range){view->data, view->data});
}

struct tensor *raw_on_device(struct program *program, struct tensor *view, const char *device) {
  view->device = device;
  if (has_elements(program->request, view) && !string_equals(device, "cpu")) {
    bool can_move = raw_is_cuda(device) && view->space->is_program_memory;
    view->reason = can_move ? move_alone_to_gpu(program, view) : "<on device>";
  }
  return raw_on_host(program->request, view);
}

struct tensor *raw_anywhere(struct program *program, struct tensor *view) {
  struct request *request = program->request;
  if (!has_elements(request, view) || !view->data || !view->space->is_program_memory)
    return raw_on_host(request, view);
  if (gpu_space_for_pointer(program, view->data)) {
    raw_on_device(program, view, "cuda"); /* nothing says on which of the GPUs */
    if (!gpu_holds(program, view->data))
      view->device = "?";
    return view;
  }
  if (!space_is_host_memory(program->memory, request, view->data)) {
    view->device = "?";
    view->reason = "<on device, or not mapped>";
  }
  return raw_on_host(request, view);
}

void raw_require_within(struct request *request, struct tensor *view, uint64_t start,
                        uint64_t size) {
  int64_t first, end;
  if (!has_elements(request, view) || !tensor_extent(view, &first, &end))
    return;
  uint64_t first_offset = view->data + (uint64_t)first - start; /* wraps if it is before `start` */
  uint64_t needed = view->data + (uint64_t)end - start;
  if (first_offset > needed || size > INT64_MAX)
    error_set(&request->error, ERROR_INVALID, "its elements lie outside its storage");
  else if (size > 0 && string_equals(view->device, "cpu") &&
           !space_is_host_memory(view->space, request, start))
    error_set(&request->error, ERROR_INVALID, "its storage at 0x%" PRIx64 " is not in host memory",
              start);
  else if (needed > size)
    tensor_set_overrun(request, view, needed, size);
}

void raw_require_within_span(struct request *request, struct tensor *view,
                             const struct span *span) {
  if (!span->is_bounded || view->reason)
    return;
  raw_require_within(request, view, span->first.address, span->bytes);
  if (view->reason && span->is_inside)
    error_set(&request->error, ERROR_INVALID, "%.200s is more than its array holds",
              shape_text(request->arena, view->rank, view->sizes));
}

struct item raw_fail_for_members(struct program *program, const struct type *type) {
  error_set(&program->request->error, ERROR_UNKNOWN_LAYOUT,
            "the debug information lacks the members of %.200s%s", type->name,
            type->size ? "" : "; with clang, add -fstandalone-debug");
  return item_from_text("");
}

uint64_t raw_member(struct program *program, struct value value, const char *path) {
  struct value member;
  if (value_member(program, value, path, &member))
    return (uint64_t)value_integer(program, member);
  raw_fail_for_members(program, value.type);
  return 0;
}

struct span raw_span_between(struct request *request, struct value first, uint64_t end,
                             const char *begin_name, const char *end_name) {
  uint64_t bytes = end - first.address;
  if (end < first.address || (first.type->size > 0 && bytes % first.type->size != 0))
    error_set(&request->error, ERROR_INVALID, "%s is 0x%" PRIx64 ", and %s is 0x%" PRIx64,
              begin_name, first.address, end_name, end);
  return (struct span){.first = first, .bytes = bytes, .is_bounded = true};
}
