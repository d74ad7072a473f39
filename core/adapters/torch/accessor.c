#include "adapters/torch/accessor.h"

#include "adapters/raw.h"
#include "adapters/torch/impl.h"

#include <stdlib.h>

/* The rank is the first argument that is a number. Its place changed in 2.10. */
static long rank_of(struct target *target, const struct type *type) {
  for (int i = 0;; i++) {
    const char *argument = type_template_argument(target, type, i);
    if (!argument)
      return -1;
    if (*argument >= '0' && *argument <= '9')
      return strtol(argument, NULL, 10);
  }
}

/* `numbers` is an array in a packed accessor, and a pointer into the tensor in a plain one. */
static void read_numbers(struct target *target, struct value numbers, int count, int64_t *out) {
  struct value element = {type_target(target, numbers.type), numbers.address};
  if (numbers.type->kind == TL_TYPE_POINTER)
    element = value_target(target, numbers);
  for (int i = 0; i < count; i++, element.address += element.type->size)
    out[i] = value_integer(target, element);
}

struct item torch_item_accessor(struct target *target, struct value value) {
  struct value data, sizes, strides;
  long rank = rank_of(target, value.type);
  if (rank < 0 || rank > RANK_LIMIT || !value_member(target, value, "data_", &data) ||
      !value_member(target, value, "sizes_", &sizes) ||
      !value_member(target, value, "strides_", &strides))
    return item_from_text("<unknown layout: the debug information lacks this accessor's members>");
  const struct dtype *dtype = raw_dtype_of_type(target, type_target(target, data.type));
  if (!dtype)
    return item_from_text("<an accessor to elements that are not numbers>");
  int64_t size_list[RANK_LIMIT], stride_list[RANK_LIMIT];
  read_numbers(target, sizes, (int)rank, size_list);
  read_numbers(target, strides, (int)rank, stride_list);
  struct tensor *tensor = raw_tensor(target, dtype, memory_word(target, data.address), (int)rank,
                                     size_list, stride_list);
  tensor->framework = TORCH_FRAMEWORK;
  return item_from_tensor(tensor);
}
