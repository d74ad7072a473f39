#include "diagnosis/far_fault.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "search/names.h"
#include "tensor/elements.h"
#include "tensor/locate.h"

#include <stdlib.h>

enum {
  IDS_LIMIT = 1 << 24,
  READ_AT_ONCE = 4096,
  WORK_LIMIT = 1 << 28, /* of elements that one search reads or tries */
  /* A smaller position could be held by some tensor by chance, unless the two are operands. */
  LEAST_OF_A_STRANGER = 1 << 24,
};

/* `recorded` is null if the fault has no address. */
static bool could_have_faulted(const struct architecture *architecture, const uint64_t *recorded,
                               uint64_t address) {
  if (recorded)
    return address != *recorded && ((address ^ *recorded) & ~architecture->tag_bits) == 0;
  return sign_extend(address, architecture->address_bits + 1) != (int64_t)address;
}

struct array far_fault_guess_addresses(struct program *program, const struct frames *frames,
                                       const uint64_t *recorded) {
  enum { LARGEST_SCALE = 8 };
  const struct architecture *architecture = program->architecture;
  struct array addresses = array_create(program->request->arena, sizeof(uint64_t));
  if (frames->count == 0)
    return addresses;
  const uint64_t *values = frames->items[frames_faulting_level(frames)].registers.values;
  for (int base = 0; base < architecture->register_count; base++)
    if (could_have_faulted(architecture, recorded, values[base]))
      array_append(&addresses, &values[base], 1);
  for (int base = 0; base < architecture->register_count; base++) {
    for (int index = 0; index < architecture->register_count && values[base] >= NULL_LIMIT;
         index++) {
      for (uint64_t scale = 1; scale <= LARGEST_SCALE; scale *= 2) {
        uint64_t address = values[base] + values[index] * scale;
        if (could_have_faulted(architecture, recorded, address))
          array_append(&addresses, &address, 1);
      }
    }
  }
  return addresses;
}

/* The positions along one dimension of a table that could bring it to an address. */
struct probe {
  uint64_t address;
  const struct census_entry *entry;
  const struct tensor *table;
  int dimension;
  int64_t least, most;
  const struct census_entry *rejected; /* the last indices that have matched only by chance */
};

struct search {
  const struct census *census;
  bool are_operands;
  struct array probes;
  struct far_fault *best;
  int64_t work;
};

static bool is_plain(const struct tensor *tensor) {
  return tensor->form == FORM_DENSE && !tensor->reason && !tensor->dtype->packing &&
         tensor_count(tensor) > 0 && string_equals(tensor->device, "cpu");
}

/* Another position in an outer dimension would do as well as a near one in an inner. */
static void add_probes(struct search *search, const struct census_entry *entry,
                       const struct tensor *table, uint64_t address) {
  int64_t start;
  int64_t end;
  if (!tensor_extent(table, &start, &end))
    return;
  int64_t distance = (int64_t)(address - table->data);
  for (int d = 0; d < table->rank; d++) {
    int64_t stride = table->place.direct.strides[d];
    int64_t others = end - start - (table->sizes[d] - 1) * stride;
    if (stride <= 0 || (distance >= start && distance < end) || distance < INT64_MIN / 2 ||
        distance > INT64_MAX / 2)
      continue;
    int64_t most = (distance - start) / stride;
    bool is_inner = others > stride;
    if (llabs(most) < LEAST_OF_A_STRANGER && (is_inner || !search->are_operands))
      continue;
    struct probe probe = {.address = address,
                          .entry = entry,
                          .table = table,
                          .dimension = d,
                          .least = (distance - start - others) / stride - 1,
                          .most = most + 1};
    array_append(&search->probes, &probe, 1);
  }
}

static int score_of(const struct census *census, const struct census_entry *entry) {
  return (names_label(census->names, entry->address).name ? 2 : 0) + !entry->is_view;
}

static bool is_better(const struct census *census, const struct far_fault *one,
                      const struct far_fault *other) {
  /* A tensor with one dimension more to spare explains less. */
  if (one->dimension != other->dimension)
    return one->dimension < other->dimension;
  return score_of(census, one->table) + score_of(census, one->ids) >
         score_of(census, other->table) + score_of(census, other->ids);
}

/* Fills in the table's side, if that position accounts for the address exactly. */
static bool try_position(struct arena *arena, const struct probe *probe, int64_t position,
                         struct far_fault *fault) {
  const struct tensor *table = probe->table;
  int64_t index[RANK_LIMIT];
  if (position < probe->least || position > probe->most)
    return false;
  uint64_t moved = (uint64_t)position * (uint64_t)table->place.direct.strides[probe->dimension];
  if (tensor_locate(table, probe->address - moved, index) != LOCATED ||
      index[probe->dimension] != 0)
    return false;
  index[probe->dimension] = position;
  fault->address = probe->address;
  fault->table = probe->entry;
  fault->index = (const int64_t *)(const void *)arena_copy(arena, (const char *)index,
                                                           (size_t)table->rank * sizeof *index);
  fault->rank = table->rank;
  fault->dimension = probe->dimension;
  return true;
}

/* The tokens for a large table hold most small numbers, and so would explain any fault that is near
 * a small one. Indices convince if they mostly fit this table, or are too few to match by chance.
 */
static bool is_chance(struct search *search, const struct tensor *ids, int64_t size,
                      int64_t value) {
  enum { ODDS = 1000 };
  struct request *request = search->census->program->request;
  int64_t total = tensor_count(ids);
  int64_t outside = 0;
  for (int64_t first = 0; first < total && request_ok(request); first += READ_AT_ONCE) {
    union number values[READ_AT_ONCE];
    int64_t count = MIN(total - first, READ_AT_ONCE);
    bool is_read = elements_read_flat(request, ids, first, count, values);
    for (int64_t i = 0; i < count && is_read; i++)
      outside += values[i].integer >= size || values[i].integer < -size;
  }
  search->work += total;
  return outside > MAX(total / 2, 1) && outside > llabs(value) / ODDS;
}

static void try_value(struct search *search, struct probe *probe, const struct census_entry *entry,
                      const struct tensor *ids, int64_t at, int64_t value) {
  struct arena *arena = search->probes.arena;
  struct far_fault fault = {
      .ids = entry, .ids_rank = ids->rank, .value = value, .are_operands = search->are_operands};
  int64_t size = probe->table->sizes[probe->dimension];
  if (!try_position(arena, probe, value, &fault) &&
      !(value < 0 && try_position(arena, probe, value + size, &fault)))
    return;
  if (search->best && !is_better(search->census, &fault, search->best))
    return;
  if (is_chance(search, ids, size, value)) {
    probe->rejected = entry;
    return;
  }
  int64_t *position = ARENA_NEW(arena, int64_t, (size_t)ids->rank);
  elements_index_of(ids, at, position);
  fault.position = position;
  search->best = ARENA_NEW(arena, struct far_fault, 1);
  *search->best = fault;
}

static void try_values(struct search *search, const struct census_entry *entry,
                       const struct tensor *ids, int64_t first, const union number *values,
                       int64_t count) {
  int64_t least = INT64_MAX;
  int64_t most = INT64_MIN;
  for (int64_t i = 0; i < count; i++) {
    least = MIN(least, values[i].integer);
    most = MAX(most, values[i].integer);
  }
  search->work += count + (int64_t)search->probes.count;
  for (size_t p = 0; p < search->probes.count && search->work < WORK_LIMIT; p++) {
    struct probe *probe = (struct probe *)search->probes.items + p;
    int64_t wrap = least < 0 ? probe->table->sizes[probe->dimension] : 0;
    if (probe->entry == entry || probe->most < least || probe->least - wrap > most)
      continue;
    search->work += count;
    for (int64_t i = 0; i < count && probe->rejected != entry; i++)
      try_value(search, probe, entry, ids, first + i, values[i].integer);
  }
}

static void try_ids(struct search *search, const struct census_entry *entry,
                    const struct tensor *ids) {
  struct request *request = search->census->program->request;
  int64_t total = tensor_count(ids);
  struct attempt attempt = attempt_begin(request);
  for (int64_t first = 0; first < total && search->work < WORK_LIMIT &&
                          request_keep_going(request, "reading indices", 0);
       first += READ_AT_ONCE) {
    union number values[READ_AT_ONCE];
    int64_t count = MIN(total - first, READ_AT_ONCE);
    if (elements_read_flat(request, ids, first, count, values))
      try_values(search, entry, ids, first, values, count);
  }
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

static bool may_be_ids(const struct census_entry *entry) {
  return entry->dtype->kind == NUMBER_SIGNED && entry->dtype->size >= (int)sizeof(int32_t) &&
         entry->count <= IDS_LIMIT;
}

/* `chosen` is null for all of the census. */
static const struct far_fault *search_among(const struct census *census,
                                            const struct address_map *chosen,
                                            const uint64_t *addresses, size_t count) {
  enum { TENSOR_LIMIT = 1 << 12, PROBE_LIMIT = 1 << 18 };
  struct request *request = census->program->request;
  struct search search = {.census = census,
                          .are_operands = chosen != NULL,
                          .probes = array_create(request->arena, sizeof(struct probe))};
  const struct census_entry *end = census->entries + census->count;
  size_t tables = 0;
  for (const struct census_entry *entry = census->entries;
       entry < end && tables < TENSOR_LIMIT && search.probes.count < PROBE_LIMIT; entry++) {
    if (entry->count < 2 || (chosen && !address_map_get(chosen, entry->storage.object)))
      continue;
    const struct tensor *table = census_read(census, entry);
    tables++;
    for (size_t i = 0; i < count && is_plain(table); i++)
      add_probes(&search, entry, table, addresses[i]);
  }
  for (const struct census_entry *entry = census->entries; entry < end && search.probes.count > 0;
       entry++) {
    if (!may_be_ids(entry) || (chosen && !address_map_get(chosen, entry->storage.object)))
      continue;
    WITH_SCRATCH(request);
    const struct tensor *ids = census_read(census, entry);
    if (is_plain(ids))
      try_ids(&search, entry, ids);
  }
  return search.best;
}

const struct far_fault *far_fault_explain(const struct census *census, const struct frames *frames,
                                          const struct frame_references *references,
                                          const uint64_t *addresses, size_t count) {
  struct address_map storages = address_map_create(census->program->request->arena);
  for (int level = 0; references && level < frames->count; level++)
    for (const struct reference *each = references[level].first; each; each = each->next)
      address_map_mark(&storages, each->entry->storage.object);
  const struct far_fault *fault = search_among(census, &storages, addresses, count);
  return fault || count == 0 ? fault : search_among(census, NULL, addresses, count);
}
