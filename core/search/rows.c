#include "search/rows.h"

#include "base/numbers.h"
#include "result/describe.h"
#include "search/names.h"
#include "tensor/doubts.h"

#include <inttypes.h>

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

static bool fills_storage(const struct tensor *tensor, const struct census_entry *entry) {
  int64_t start;
  int64_t end;
  return tensor->form == FORM_DENSE && tensor_extent(tensor, &start, &end) &&
         (uint64_t)(end - start) == entry->storage.bytes;
}

static void describe_owner(struct result *row, const struct census *census,
                           const struct owner *owner) {
  static const char *const RELATIONS[] = {
      [RELATION_ELEMENT] = "element",      [RELATION_STORAGE] = "storage",
      [RELATION_STORAGE_ONLY] = "storage", [RELATION_OBJECT] = "object",
      [RELATION_PAST_END] = "past_end",    [RELATION_BEFORE_START] = "before_start"};
  const struct tensor *tensor = rows_describe_entry(row, census, owner->entry);
  result_add_text(row, "relation", RELATIONS[owner->relation]);
  switch (owner->relation) {
  case RELATION_ELEMENT:
    result_add_integers(row, "index", owner->index, owner->rank);
    if (owner->is_beyond_storage)
      result_add_flag(row, "beyond_storage", true);
    break;
  case RELATION_STORAGE:
  case RELATION_STORAGE_ONLY:
    result_add_null(row, "index");
    result_add_flag(result_details(row), "is_between_elements",
                    owner->relation == RELATION_STORAGE_ONLY);
    break;
  case RELATION_PAST_END:
  case RELATION_BEFORE_START:
    result_add_unsigned(row, "distance", owner->distance);
    result_add_flag(result_details(row), "fills_storage", fills_storage(tensor, owner->entry));
    break;
  case RELATION_OBJECT:
    break;
  }
}

void rows_describe_owners(struct result *record, const struct census *census,
                          const struct owners *owners, size_t limit) {
  size_t shown = MIN(owners->count, limit);
  struct result *holding = result_add_list(record, "tensors");
  struct result *nearest = result_add_list(record, "nearest");
  for (size_t i = 0; i < shown; i++) {
    struct result *row = result_add_record(owners->are_only_near ? nearest : holding, NULL);
    describe_owner(row, census, &owners->items[i]);
  }
  result_add_unsigned(record, "count", owners->are_only_near ? 0 : owners->count);
  result_add_unsigned(result_details(record), "left_out", owners->count - shown);
}

void rows_describe_gaps(struct result *record, const struct census *census) {
  result_add_flag(record, "complete", !census->why_incomplete);
  result_add_text(record, "why_incomplete", census->why_incomplete);
  result_add_text(record, "why_unnamed", census->names ? census->names->why_incomplete : NULL);
}

const char *rows_expression_of(const struct result *row) {
  if (result_get(row, "name"))
    return result_text(row, "name");
  return arena_format(row->arena, "0x%" PRIx64, result_address(row, "address"));
}
