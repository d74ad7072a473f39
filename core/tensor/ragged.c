#include "tensor/ragged.h"

#include "base/numbers.h"
#include "tensor/elements.h"

#include <inttypes.h>

/* Gives a copy of the buffer the shape and place of component `number`. Returns false if the tables
 * hold something that no component can have. */
static bool place_component(struct request *request, const struct ragged *ragged, int64_t number,
                            struct tensor *component) {
  int rank = component->rank;
  union number sizes[RANK_LIMIT] = {0};
  union number strides[RANK_LIMIT] = {0};
  union number offset = {0};
  elements_read_flat(request, ragged->sizes, number * rank, rank, sizes);
  elements_read_flat(request, ragged->strides, number * rank, rank, strides);
  elements_read_flat(request, ragged->offsets, number, 1, &offset);

  if (offset.integer < 0 ||
      !checked_add_product(&component->place.direct.offset, offset.integer, component->dtype->size))
    return false;
  int64_t element_strides[RANK_LIMIT];
  for (int d = 0; d < rank; d++) {
    if (sizes[d].integer < 0 || strides[d].integer < 0)
      return false;
    component->sizes[d] = sizes[d].integer;
    element_strides[d] = strides[d].integer;
  }
  return tensor_set_strides(request, component, element_strides);
}

static bool lies_within(const struct tensor *component, const struct tensor *buffer) {
  int64_t start;
  int64_t end;
  return tensor_extent(component, &start, &end) && end / component->dtype->size <= buffer->sizes[0];
}

struct tensor *ragged_component(struct request *request, const struct tensor *tensor,
                                int64_t number) {
  const struct ragged *ragged = &tensor->ragged;
  struct tensor *component = tensor_copy(request, ragged->buffer);
  component->rank = tensor->rank - 1;
  if (!place_component(request, ragged, number, component) ||
      !lies_within(component, ragged->buffer))
    error_set(&request->error, ERROR_INVALID, "component %" PRId64 " lies outside its buffer",
              number);
  return request_ok(request) ? component : tensor_copy(request, ragged->buffer);
}
