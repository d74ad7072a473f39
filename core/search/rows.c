#include "search/rows.h"

#include "result/describe.h"
#include "search/names.h"
#include "tensor/doubts.h"

struct tensor *rows_describe_entry(struct result *row, const struct census *census,
                                   const struct census_entry *entry) {
  struct tensor *tensor = census_read(census, entry);
  struct label label = names_label(census->names, entry->address);
  result_add_address(row, "address", entry->address);
  result_add_text(row, "name", label.name);
  result_add_text(row, "holder", label.holder);
  result_add_text(row, "library", census->families[entry->family]->title);
  result_add_text(row, "dtype", entry->dtype->name);
  describe_shape(row, tensor);
  result_add_text(row, "device", entry->device);
  result_add_text(row, "kind", tensor->kind);
  result_add_optional_address(row, "storage", entry->storage.object);
  result_add_unsigned(row, "storage_bytes", entry->storage.bytes);
  result_add_flag(row, "parameter", entry->is_parameter && !label.is_copy);
  result_add_flag(row, "gradient", entry->gradient_of != 0);
  result_add_flag(row, "view", entry->is_view);
  if (entry->gradient_of)
    result_add_address(row, "gradient_of", entry->gradient_of);
  result_add_text(row, "problem", tensor_problem(tensor));
  struct notes doubts = tensor_find_doubts(census->program->request, tensor);
  describe_notes(row, &doubts);
  result_add_tensor(result_details(row), "tensor", tensor);
  return tensor;
}

void rows_describe_gaps(struct result *record, const struct census *census) {
  result_add_flag(record, "complete", !census->why_incomplete);
  result_add_text(record, "why_incomplete", census->why_incomplete);
  result_add_text(record, "why_unnamed", census->names ? census->names->why_incomplete : NULL);
}
