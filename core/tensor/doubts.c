#include "tensor/doubts.h"

#include "base/numbers.h"

/* Widens an extent by the places that lists or tensors have picked. */
static void add_gathered(const struct tensor *tensor, int64_t *start, int64_t *end) {
  const struct mapping *place = &tensor->place;
  int64_t first = place->pick.offset;
  int64_t last = place->pick.offset;
  for (int d = 0; d < tensor->rank; d++) {
    int64_t reach = (tensor->sizes[d] - 1) * place->pick.strides[d];
    if (reach < 0)
      first += reach;
    else
      last += reach;
  }
  int64_t least = INT64_MAX;
  int64_t most = INT64_MIN;
  for (int64_t i = first; i <= last; i++) {
    least = MIN(least, place->table[i]);
    most = MAX(most, place->table[i]);
  }
  *start += (int64_t)(tensor_address_of(tensor, least) - tensor->data);
  *end += (int64_t)(tensor_address_of(tensor, most) - tensor->data);
}

static const char *find_doubt_in_space(struct request *request, const struct tensor *tensor) {
  int64_t start;
  int64_t end;
  if (!space_may_have_doubts(tensor->space) || !tensor_extent(tensor, &start, &end))
    return NULL;
  if (tensor->place.table)
    add_gathered(tensor, &start, &end);
  struct address_range range = {.start = tensor->data + (uint64_t)start,
                                .end = tensor->data + (uint64_t)end};
  return space_find_doubt(tensor->space, request, range);
}

static void collect(struct request *request, const struct tensor *tensor, struct notes *notes) {
  if (!tensor || tensor->reason || tensor->shape_only)
    return;
  notes_add(notes, request->arena, tensor->note);
  if (tensor->form == FORM_DENSE && !tensor->all_zeros && tensor_count(tensor) > 0) {
    notes_add_all(notes, request->arena, &tensor->space->doubts);
    notes_add(notes, request->arena, find_doubt_in_space(request, tensor));
  }
  if (tensor->quantization) {
    collect(request, tensor->quantization->scales, notes);
    collect(request, tensor->quantization->zero_points, notes);
  }
  for (int i = 0; i < tensor->part_count; i++)
    collect(request, tensor->parts[i].tensor, notes);
  for (const struct suffix *suffix = tensor->suffixes; suffix; suffix = suffix->next)
    collect(request, suffix->tensor, notes);
  collect(request, tensor->ragged.buffer, notes);
  collect(request, tensor->wrapper.inner, notes);
}

struct notes tensor_find_doubts(struct request *request, const struct tensor *tensor) {
  struct notes notes = {0};
  collect(request, tensor, &notes);
  return notes;
}

bool tensor_report_doubts(struct request *request, const struct tensor *tensor) {
  struct notes notes = tensor_find_doubts(request, tensor);
  notes_add_all(&request->notes, &request->results, &notes);
  return notes.count > 0;
}
