#include "render/report.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <string.h>

static json_object *sizes_of(const struct tensor *tensor) {
  json_object *sizes = json_object_new_array();
  for (int d = 0; d < tensor->rank; d++)
    json_object_array_add(
        sizes, tensor->sizes[d] == SIZE_UNKNOWN ? NULL : json_object_new_int64(tensor->sizes[d]));
  return sizes;
}

json_object *report_shape(const struct tensor *tensor) {
  return tensor->shape_is_stale ? NULL : sizes_of(tensor);
}

static json_object *fact_value(const struct fact *fact) {
  switch (fact->kind) {
  case FACT_FLAG:
    return json_object_new_boolean(fact->number != 0);
  case FACT_COUNT:
    return json_object_new_int64(fact->number);
  case FACT_ADDRESS:
    return json_address((uint64_t)fact->number);
  default:
    return json_string(fact->text);
  }
}

json_object *report_tensor(const struct tensor *tensor) {
  int64_t strides[RANK_LIMIT];
  bool dense = tensor->form == FORM_DENSE, strided = tensor_element_strides(tensor, strides);
  bool is_regular = dense && !tensor->place.table;
  bool has_data = is_regular && tensor->data && !memory_is_lent(tensor->data);
  json_object *report = json_object_new_object();
  json_object_object_add(report, "dtype", json_string(tensor->dtype->name));
  json_object_object_add(report, "shape", report_shape(tensor));
  if (tensor->shape_is_stale)
    json_object_object_add(report, "stale_shape", sizes_of(tensor));
  json_object_object_add(report, "strides", strided ? json_integers(strides, tensor->rank) : NULL);
  if (is_regular && !strided)
    json_object_object_add(report, "byte_strides",
                           json_integers(tensor->place.direct.strides, tensor->rank));
  json_object_object_add(
      report, "offset",
      strided ? json_object_new_int64(tensor->storage_offset +
                                      tensor->place.direct.offset / tensor->dtype->size)
              : NULL);
  json_object_object_add(report, "device", json_string(tensor->device));
  json_object_object_add(report, "data",
                         has_data ? json_address(tensor_first_address(tensor)) : NULL);
  json_object_object_add(report, "layout", json_string(dense ? "strided" : NULL));
  json_object_object_add(report, "kind", json_string(tensor->kind));
  json_object_object_add(report, "contiguous",
                         dense ? json_object_new_boolean(tensor_is_row_major(tensor)) : NULL);
  json_object_object_add(report, "unavailable", json_string(tensor_unwrap(tensor)->reason));
  json_object_object_add(report, "address", tensor->object ? json_address(tensor->object) : NULL);
  for (const struct fact *fact = tensor->facts; fact; fact = fact->next)
    json_object_object_add(report, fact->key, fact_value(fact));
  return report;
}

json_object *report_number(struct arena *arena, enum number_kind kind, union number number) {
  if (kind == NUMBER_BOOL)
    return json_object_new_boolean(number.integer != 0);
  if (number_is_integer(kind))
    return kind == NUMBER_SIGNED ? json_object_new_int64(number.integer)
                                 : json_object_new_uint64((uint64_t)number.integer);
  if (kind == NUMBER_REAL)
    return json_real(arena, number.real);
  json_object *pair = json_object_new_array();
  json_object_array_add(pair, json_real(arena, number.real));
  json_object_array_add(pair, json_real(arena, number.imag));
  return pair;
}

void report_add_value(json_object *value, struct text *text) {
  if (!json_object_is_type(value, json_type_array)) {
    text_add(text, value ? json_object_get_string(value) : "?");
    return;
  }
  text_add(text, "[");
  for (size_t i = 0; i < json_object_array_length(value); i++) {
    text_add(text, i ? ", " : "");
    report_add_value(json_object_array_get_idx(value, i), text);
  }
  text_add(text, "]");
}

void report_render(json_object *report, struct text *text) {
  size_t width = 0;
  json_object_iter entry;
  json_object_object_foreachC (report, entry)
    width = entry.val ? MAX(width, strlen(entry.key)) : width;
  json_object_object_foreachC (report, entry) {
    if (!entry.val)
      continue;
    text_format(text, "%s%-*s  ", text->length ? "\n" : "", (int)width, entry.key);
    report_add_value(entry.val, text);
  }
}
