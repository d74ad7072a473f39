#include "adapters/raw.h"

#include "adapters/torch/small.h"
#include "base/text.h"
#include "target/memory.h"

#include <inttypes.h>

const struct dtype *raw_dtype_of_type(struct target *target, const struct type *type) {
  static const char *const BY_NAME[][2] = {{"std::complex<float>", "complex64"},
                                           {"std::complex<double>", "complex128"},
                                           {"__half", "float16"},
                                           {"__nv_bfloat16", "bfloat16"},
                                           {"__bf16", "bfloat16"},
                                           {0}};
  static const char *const BY_KIND[] = {
      [TL_TYPE_SIGNED] = "int", [TL_TYPE_UNSIGNED] = "uint", [TL_TYPE_FLOAT] = "float"};
  for (size_t i = 0; BY_NAME[i][0]; i++)
    if (string_equals(type->name, BY_NAME[i][0]))
      return dtype_named(BY_NAME[i][1]);
  if (type->kind == TL_TYPE_BOOL)
    return dtype_named("bool");
  if (type->kind <= TL_TYPE_FLOAT && BY_KIND[type->kind])
    return dtype_named(
        arena_format(&target->arena, "%s%" PRIu64, BY_KIND[type->kind], 8 * type->size));
  return torch_dtype_of_type(target, type);
}

struct tensor *raw_tensor(struct target *target, const struct dtype *dtype, uint64_t data, int rank,
                          const int64_t *sizes, const int64_t *strides) {
  struct tensor *tensor = tensor_over(target, dtype, data, rank, sizes);
  int64_t start, end;
  for (int d = 0; d < rank; d++)
    if (sizes[d] < 0)
      error_set(&target->error, ERROR_INVALID, "dimension %d has size %" PRId64, d, sizes[d]);
  if (!target_ok(target) || (strides && !tensor_set_strides(target, tensor, strides)))
    return tensor;
  if (!tensor_extent(tensor, &start, &end) || tensor_count(tensor) == INT64_MAX)
    error_set(&target->error, ERROR_INVALID, "its sizes overflow");
  else if (start < end && data == 0)
    error_set(&target->error, ERROR_INVALID, "its data pointer is null");
  else if (start < end && !memory_is_host(target, data)) {
    tensor->device = "?";
    tensor->reason = "<on device, or not mapped>";
  } else if (start < end && !(memory_is_host(target, data + (uint64_t)start) &&
                              memory_is_host(target, data + (uint64_t)end - 1)))
    error_set(&target->error, ERROR_INVALID, "its elements reach beyond the memory at 0x%" PRIx64,
              data);
  return tensor;
}
