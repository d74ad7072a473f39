#include "result/describe.h"

static void add_sizes(struct result *record, const char *key, const struct tensor *tensor) {
  struct result *sizes = result_add_list(record, key);
  for (int d = 0; d < tensor->rank; d++) {
    if (tensor->sizes[d] == SIZE_UNKNOWN)
      result_add_null(sizes, NULL);
    else
      result_add_integer(sizes, NULL, tensor->sizes[d]);
  }
}

void describe_shape(struct result *record, const struct tensor *tensor) {
  if (tensor->shape_is_stale)
    result_add_null(record, "shape");
  else
    add_sizes(record, "shape", tensor);
}

/* Whether its elements lie at even steps from one address. */
static bool is_regular(const struct tensor *tensor) {
  return tensor->form == FORM_DENSE && !tensor->place.table;
}

static void add_strides_and_offset(struct result *record, const struct tensor *tensor) {
  int64_t strides[RANK_LIMIT];
  if (tensor_element_strides(tensor, strides)) {
    result_add_integers(record, "strides", strides, tensor->rank);
    result_add_integer(record, "offset",
                       tensor->storage_offset + tensor->place.direct.offset / tensor->dtype->size);
    return;
  }
  result_add_null(record, "strides");
  if (is_regular(tensor))
    result_add_integers(record, "byte_strides", tensor->place.direct.strides, tensor->rank);
  result_add_null(record, "offset");
}

static void add_attribute(struct result *record, const struct attribute *attribute) {
  switch (attribute->kind) {
  case ATTRIBUTE_FLAG:
    result_add_flag(record, attribute->key, attribute->number != 0);
    break;
  case ATTRIBUTE_COUNT:
    result_add_integer(record, attribute->key, attribute->number);
    break;
  case ATTRIBUTE_ADDRESS:
    result_add_address(record, attribute->key, (uint64_t)attribute->number);
    break;
  case ATTRIBUTE_TEXT:
    result_add_text(record, attribute->key, attribute->text);
    break;
  }
}

void describe_tensor(struct result *record, const struct tensor *tensor) {
  bool is_dense = tensor->form == FORM_DENSE;
  result_add_text(record, "dtype", tensor->dtype->name);
  describe_shape(record, tensor);
  if (tensor->shape_is_stale)
    add_sizes(record, "stale_shape", tensor);
  add_strides_and_offset(record, tensor);
  result_add_text(record, "device", tensor->device);
  if (is_regular(tensor) && tensor_has_address(tensor))
    result_add_address(record, "data", tensor_first_address(tensor));
  else
    result_add_null(record, "data");
  result_add_text(record, "layout", is_dense ? "strided" : NULL);
  result_add_text(record, "kind", tensor->kind);
  if (is_dense)
    result_add_flag(record, "contiguous", tensor_is_row_major(tensor));
  else
    result_add_null(record, "contiguous");
  result_add_text(record, "unavailable", tensor_unwrap(tensor)->reason);
  result_add_text(record, "problem", tensor_problem(tensor));
  if (tensor->is_borrowed)
    result_add_flag(record, "borrowed", true);
  else
    result_add_null(record, "borrowed");
  result_add_optional_address(record, "address", tensor->object);
  for (const struct attribute *each = tensor->attributes; each; each = each->next)
    add_attribute(record, each);
}

void describe_index(struct request *request, struct result *record, const char *key,
                    const struct tensor *tensor, const struct location *location) {
  if (!location) {
    result_add_null(record, key);
    return;
  }
  int64_t index[RANK_LIMIT];
  int rank = dense_parts_index(request, tensor, *location, index);
  result_add_integers(record, key, index, rank);
}

void describe_notes(struct result *record, const struct notes *notes) {
  if (notes->count == 0)
    return;
  struct result *list = result_add_list(record, "notes");
  for (int i = 0; i < notes->count; i++)
    result_add_text(list, NULL, notes->items[i]);
}
