#include "render/header.h"

#include <inttypes.h>

static void add_size_list(struct text *text, const struct tensor *tensor, const char *separator,
                          size_t room) {
  size_t start = text->length;
  text_add(text, "[");
  for (int d = 0; d < tensor->rank; d++) {
    text_add(text, d ? separator : "");
    size_t before = text->length;
    if (tensor->sizes[d] == SIZE_UNKNOWN)
      text_add(text, "?");
    else
      text_format(text, "%" PRId64, tensor->sizes[d]);
    if (text->length - start > room) {
      text_cut(text, before);
      text_add(text, "...");
      break;
    }
  }
  text_add(text, "]");
}

void header_add_sizes(struct text *text, const struct tensor *tensor, const char *separator,
                      size_t room) {
  if (tensor->shape_is_stale)
    text_add(text, "[?]");
  else
    add_size_list(text, tensor, separator, room);
}

static void add_attribute_if_present(struct text *text, const struct tensor *tensor,
                                     const char *key) {
  const char *value = tensor_attribute_text(tensor, key, NULL);
  if (value)
    text_format(text, " %s=%s", key, value);
}

void header_add_start(struct text *text, const struct tensor *tensor, size_t room_for_sizes) {
  text_add(text, tensor->dtype->name);
  header_add_sizes(text, tensor, ", ", room_for_sizes);
  text_format(text, " %s", tensor->device);
  if (tensor->shape_is_stale && tensor->rank > 0) {
    text_add(text, " stale_shape=");
    add_size_list(text, tensor, ", ", room_for_sizes);
  }
  if (tensor->kind)
    text_format(text, " %s", tensor->kind);
  if (tensor->form == FORM_WRAPPER) {
    add_attribute_if_present(text, tensor, "placements");
    add_attribute_if_present(text, tensor, "local");
  }
  if (tensor->form == FORM_SPARSE && !tensor->shape_only)
    text_format(text, " nnz=%" PRId64, tensor->stored_count);
  if (tensor->dtype->is_raw)
    text_add(text, " (raw bits)");
  if (tensor->is_borrowed)
    text_add(text, " borrowed");
}

static void add_placement(struct text *text, const struct tensor *tensor) {
  if (tensor->form != FORM_DENSE || tensor->place.table)
    return;
  int64_t strides[RANK_LIMIT];
  if (tensor_element_strides(tensor, strides)) {
    text_add(text, " strides=");
    text_add_tuple(text, strides, tensor->rank);
  } else {
    text_add(text, " byte_strides=");
    text_add_tuple(text, tensor->place.direct.strides, tensor->rank);
  }
  if (tensor_has_address(tensor))
    text_format(text, " data=0x%" PRIx64, tensor_first_address(tensor));
}

void header_add(struct text *text, const struct tensor *tensor) {
  header_add_start(text, tensor, SIZE_MAX);
  add_placement(text, tensor);
  add_attribute_if_present(text, tensor, "name");
  add_attribute_if_present(text, tensor, "lod");
  add_attribute_if_present(text, tensor, "inner");
}
