#include "command/rows.h"

#include "render/header.h"
#include "render/report.h"

#include <inttypes.h>

enum { ROOM_FOR_SIZES = 60 };

json_object *row_report(const struct census_entry *entry, const struct tensor *tensor) {
  json_object *row = json_object_new_object();
  json_object_object_add(row, "address", json_address(entry->address));
  json_object_object_add(row, "dtype", json_string(entry->dtype->name));
  json_object_object_add(row, "shape", report_shape(tensor));
  json_object_object_add(row, "device", json_string(entry->device));
  json_object_object_add(row, "kind", json_string(tensor->kind));
  json_object_object_add(row, "storage", entry->storage ? json_address(entry->storage) : NULL);
  json_object_object_add(row, "storage_bytes", json_object_new_uint64(entry->bytes));
  json_object_object_add(row, "parameter", json_object_new_boolean(entry->is_parameter));
  json_object_object_add(row, "gradient", json_object_new_boolean(entry->gradient_of != 0));
  json_object_object_add(row, "view", json_object_new_boolean(entry->is_view));
  if (entry->gradient_of)
    json_object_object_add(row, "gradient_of", json_address(entry->gradient_of));
  return row;
}

void row_add_roles(struct text *text, const struct census_entry *entry) {
  text_add(text, entry->is_parameter ? "  parameter" : "");
  if (entry->gradient_of)
    text_format(text, "  gradient of 0x%" PRIx64, entry->gradient_of);
  text_add(text, entry->is_view ? "  view" : "");
}

void row_add(struct text *text, const struct census_entry *entry, const struct tensor *tensor) {
  text_format(text, "0x%" PRIx64 "  ", entry->address);
  header_add_start(text, tensor, ROOM_FOR_SIZES);
  row_add_roles(text, entry);
}

void rows_report_gaps(json_object *report, const struct census *census) {
  json_object_object_add(report, "complete", json_object_new_boolean(!census->why_incomplete));
  json_object_object_add(report, "why_incomplete", json_string(census->why_incomplete));
}

void rows_add_gaps(struct text *text, const struct census *census) {
  if (census->why_incomplete)
    text_format(text, "\nThis may be incomplete: %s.", census->why_incomplete);
}
