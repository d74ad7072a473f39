#include "diagnosis/ignored_strides.h"

#include "base/numbers.h"
#include "tensor/locate.h"

static bool overlaps_itself(const struct census_entry *entry) {
  return !entry->has_problem && !entry->has_parts &&
         (uint64_t)saturating_product(entry->count, entry->dtype->size) > entry->storage.bytes;
}

static const struct ignored_strides *try_entry(const struct census *census,
                                               const struct census_entry *entry, uint64_t address) {
  struct arena *arena = census->program->request->arena;
  if (!overlaps_itself(entry))
    return NULL;
  struct tensor *contiguous = census_read(census, entry);
  if (contiguous->form != FORM_DENSE || !contiguous->data)
    return NULL;
  tensor_set_row_major(contiguous);
  int64_t *index = ARENA_NEW(arena, int64_t, (size_t)contiguous->rank);
  if (tensor_locate(contiguous, address, index) != LOCATED)
    return NULL;
  struct ignored_strides *found = ARENA_NEW(arena, struct ignored_strides, 1);
  *found = (struct ignored_strides){.entry = entry, .index = index};
  return found;
}

const struct ignored_strides *ignored_strides_find(const struct census *census,
                                                   const struct frames *frames,
                                                   const struct frame_references *references,
                                                   uint64_t address) {
  const struct ignored_strides *found = NULL;
  struct address_map storages = address_map_create(census->program->request->arena);
  for (int level = 0; references && level < frames->count; level++) {
    for (const struct reference *each = references[level].first; each && !found;
         each = each->next) {
      address_map_mark(&storages, each->entry->storage.object);
      found = try_entry(census, each->entry, address);
    }
  }
  /* A worker thread has only a pointer to the data, which does not tell one view from another. */
  for (size_t i = 0; i < census->count && !found; i++)
    if (address_map_get(&storages, census->entries[i].storage.object))
      found = try_entry(census, &census->entries[i], address);
  return found;
}
