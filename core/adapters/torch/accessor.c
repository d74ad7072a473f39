#include "adapters/torch/accessor.h"

#include "adapters/raw.h"
#include "adapters/torch/impl.h"
#include "target/containers.h"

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

struct item torch_item_accessor(struct target *target, struct value value) {
  struct value data;
  struct value sizes;
  struct value strides;
  long rank = rank_of(target, value.type);
  if (rank < 0 || rank > RANK_LIMIT || !value_member(target, value, "data_", &data) ||
      !value_member(target, value, "sizes_", &sizes) ||
      !value_member(target, value, "strides_", &strides))
    return raw_lacks_members(target, value.type);
  const struct dtype *dtype = raw_dtype_of_type(target, type_target(target, data.type));
  if (!dtype)
    return item_from_text("<an accessor to elements that are not numbers>");
  struct raw_shape shape = {.rank = (int)rank, .order = STRIDES_IN_ELEMENTS};
  if (!value_integers(target, sizes, shape.rank, shape.sizes) ||
      !value_integers(target, strides, shape.rank, shape.strides))
    return raw_lacks_members(target, value.type);
  struct tensor *tensor =
      raw_anywhere(target, raw_view(target, dtype, memory_word(target, data.address), &shape));
  tensor->framework = TORCH_FRAMEWORK;
  return item_from_tensor(tensor);
}
