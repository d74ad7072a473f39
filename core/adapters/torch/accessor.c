#include "adapters/torch/accessor.h"

#include "adapters/raw.h"
#include "adapters/torch/schema.h"
#include "program/containers.h"

#include <stdlib.h>

/* The rank is the first argument that is a number. Its place changed in 2.10. */
static long rank_of(struct program *program, const struct type *type) {
  for (int i = 0;; i++) {
    const char *argument = type_template_argument(program, type, i);
    if (!argument)
      return -1;
    if (*argument >= '0' && *argument <= '9')
      return strtol(argument, NULL, 10);
  }
}

struct item torch_item_accessor(struct program *program, struct value value) {
  struct value data;
  struct value sizes;
  struct value strides;
  long rank = rank_of(program, value.type);
  if (rank < 0 || rank > RANK_LIMIT || !value_member(program, value, "data_", &data) ||
      !value_member(program, value, "sizes_", &sizes) ||
      !value_member(program, value, "strides_", &strides))
    return raw_fail_for_members(program, value.type);
  const struct dtype *dtype = raw_dtype_of_type(program, type_target(program, data.type));
  if (!dtype)
    return item_from_text("<an accessor to elements that are not numbers>");
  struct raw_shape shape = {.rank = (int)rank, .order = STRIDES_IN_ELEMENTS};
  if (!value_integers(program, sizes, shape.rank, shape.sizes) ||
      !value_integers(program, strides, shape.rank, shape.strides))
    return raw_fail_for_members(program, value.type);
  struct tensor *tensor =
      raw_view(program->request, dtype, program->memory, value_word(program, data), &shape);
  raw_anywhere(program, tensor);
  tensor->family = &torch_family;
  return item_from_tensor(tensor);
}
