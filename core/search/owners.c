#include "search/owners.h"

#include "tensor/locate.h"

#include <string.h>

/* Being nearest says nothing from so far away. */
enum { DISTANCE_LIMIT = 1 << 30 };

static bool is_in_storage(const struct census_entry *entry, uint64_t pointer) {
  return pointer - entry->storage.start < entry->storage.bytes;
}

/* On LOCATED, gives `owner` the index. */
static enum located locate(const struct census *census, const struct census_entry *entry,
                           uint64_t pointer, struct owner *owner) {
  struct request *request = census->program->request;
  struct arena *lasting = request->arena;
  WITH_SCRATCH(request);
  struct tensor *tensor = census_read(census, entry);
  if (tensor->form != FORM_DENSE)
    return TOO_TANGLED;
  if (!tensor->data) /* a kernel adds the offset to the null pointer of a released storage */
    tensor->data = (uint64_t)tensor->storage_offset * (uint64_t)tensor->dtype->size;
  int64_t index[RANK_LIMIT];
  enum located located = tensor_locate(tensor, pointer, index);
  if (located == LOCATED) {
    int64_t *kept = ARENA_NEW(lasting, int64_t, (size_t)tensor->rank);
    owner->index = memcpy(kept, index, (size_t)tensor->rank * sizeof *kept);
    owner->rank = tensor->rank;
  }
  return located;
}

bool owners_relate(const struct census *census, const struct census_entry *entry, uint64_t pointer,
                   struct owner *owner) {
  *owner = (struct owner){.entry = entry, .relation = RELATION_ELEMENT};
  if (!is_in_storage(entry, pointer)) {
    owner->is_beyond_storage = true;
    return entry->has_problem && pointer >= entry->storage.start &&
           locate(census, entry, pointer, owner) == LOCATED;
  }
  enum located located = locate(census, entry, pointer, owner);
  if (located == TOO_TANGLED)
    owner->relation = RELATION_STORAGE;
  else if (located == NOT_AN_ELEMENT)
    owner->relation = RELATION_STORAGE_ONLY;
  return true;
}

static void add_containing(const struct census *census, uint64_t pointer, struct array *owners) {
  struct request *request = census->program->request;
  struct array without_element = array_create(request->arena, sizeof(struct owner));
  for (size_t i = 0; i < census->count; i++) {
    struct owner owner;
    if (!owners_relate(census, &census->entries[i], pointer, &owner))
      continue;
    if (!request_keep_going(request, "locating", (double)i / (double)census->count))
      break;
    array_append(owner.relation == RELATION_ELEMENT ? owners : &without_element, &owner, 1);
  }
  array_append(owners, without_element.items, without_element.count);
}

/* UINT64_MAX if the pointer is not on that side of the storage. */
static uint64_t distance_to(struct storage_facts storage, uint64_t pointer, enum relation side) {
  uint64_t end = storage.start + storage.bytes;
  if (storage.bytes == 0)
    return UINT64_MAX;
  if (side == RELATION_PAST_END)
    return pointer >= end ? pointer - end : UINT64_MAX;
  return pointer < storage.start ? storage.start - pointer : UINT64_MAX;
}

static void add_nearest(const struct census *census, uint64_t pointer, enum relation side,
                        struct array *owners) {
  struct owner best = {.relation = side, .distance = DISTANCE_LIMIT};
  for (size_t i = 0; i < census->count; i++) {
    const struct census_entry *entry = &census->entries[i];
    uint64_t distance = distance_to(entry->storage, pointer, side);
    bool wins_tie =
        best.entry && distance == best.distance && census_compare_claims(entry, best.entry) < 0;
    if (distance < best.distance || wins_tie) {
      best.entry = entry;
      best.distance = distance;
    }
  }
  if (best.entry)
    array_append(owners, &best, 1);
}

struct owners owners_find(const struct census *census, uint64_t pointer) {
  pointer = space_untag(census->program->memory, pointer);
  struct array owners = array_create(census->program->request->arena, sizeof(struct owner));
  add_containing(census, pointer, &owners);
  const struct census_entry *itself = census_find(census, pointer);
  if (itself)
    array_append(&owners, &(struct owner){.entry = itself, .relation = RELATION_OBJECT}, 1);
  bool are_only_near = owners.count == 0;
  if (are_only_near && pointer >= NULL_LIMIT) {
    add_nearest(census, pointer, RELATION_PAST_END, &owners);
    add_nearest(census, pointer, RELATION_BEFORE_START, &owners);
  }
  return (struct owners){
      .items = owners.items, .count = owners.count, .are_only_near = are_only_near};
}
