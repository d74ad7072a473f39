#include "tensor/ragged.h"

#include "base/numbers.h"
#include "tensor/elements.h"

#include <inttypes.h>

struct tensor *ragged_component(struct target *target, const struct tensor *tensor,
                                int64_t number) {
  const struct ragged *ragged = &tensor->ragged;
  struct tensor *component = tensor_copy(target, ragged->buffer);
  int rank = component->rank = tensor->rank - 1;
  union number sizes[RANK_LIMIT] = {0}, strides[RANK_LIMIT] = {0}, offset = {0};
  elements_read_flat(target, ragged->sizes, number * rank, rank, sizes);
  elements_read_flat(target, ragged->strides, number * rank, rank, strides);
  elements_read_flat(target, ragged->offsets, number, 1, &offset);

  int64_t element_strides[RANK_LIMIT], start, end;
  bool sound = offset.integer >= 0 && checked_add_product(&component->place.direct.offset,
                                                          offset.integer, component->dtype->size);
  for (int d = 0; d < rank; d++) {
    component->sizes[d] = sizes[d].integer;
    element_strides[d] = strides[d].integer;
    sound &= sizes[d].integer >= 0 && strides[d].integer >= 0;
  }
  if (!sound || !tensor_set_strides(target, component, element_strides) ||
      !tensor_extent(component, &start, &end) ||
      end / component->dtype->size > ragged->buffer->sizes[0])
    error_set(&target->error, ERROR_INVALID, "component %" PRId64 " lies outside its buffer",
              number);
  return target_ok(target) ? component : tensor_copy(target, ragged->buffer);
}
