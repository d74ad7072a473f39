#include "command/summing.h"

#include "base/numbers.h"
#include "render/header.h"
#include "search/groups.h"

#include <stdlib.h>
#include <string.h>

static bool is_same_device(const char *left, const char *right) {
  return left == right || string_equals(left, right);
}

static int compare_places(const struct census_entry *a, const struct census_entry *b) {
  if (!is_same_device(a->device, b->device))
    return strverscmp(a->device, b->device);
  return COMPARE(a->storage.start, b->storage.start);
}

/* For tensors that come in order of place. It starts as zeros. */
struct byte_counter {
  const char *device;
  uint64_t counted_until;
};

static uint64_t count_new_bytes(struct byte_counter *counter, const struct census_entry *entry) {
  if (!is_same_device(counter->device, entry->device))
    *counter = (struct byte_counter){.device = entry->device};
  uint64_t start = MAX(entry->storage.start, counter->counted_until);
  counter->counted_until = MAX(entry->storage.start + entry->storage.bytes, start);
  return counter->counted_until - start;
}

static int by_place(const void *left, const void *right) {
  return compare_places(*(const struct census_entry *const *)left,
                        *(const struct census_entry *const *)right);
}

/* Data is allocated along with its tensor, so entries come nearly in order of place. Both of each
 * pair that does not are set aside, and only those are sorted and merged back in. */
static void sort_by_place(struct request *request, const struct census_entry **entries,
                          size_t count) {
  WITH_SCRATCH(request);
  const struct census_entry **aside = ARENA_NEW(request->arena, const struct census_entry *, count);
  size_t kept = 0;
  size_t aside_count = 0;
  for (size_t i = 0; i < count; i++) {
    if (kept == 0 || compare_places(entries[kept - 1], entries[i]) <= 0) {
      entries[kept++] = entries[i];
    } else {
      aside[aside_count++] = entries[--kept];
      aside[aside_count++] = entries[i];
    }
  }
  qsort((void *)aside, aside_count, sizeof(struct census_entry *), by_place);
  while (aside_count > 0) {
    size_t last = kept + aside_count - 1;
    if (kept > 0 && compare_places(entries[kept - 1], aside[aside_count - 1]) > 0)
      entries[last] = entries[--kept];
    else
      entries[last] = aside[--aside_count];
  }
}

void summing_describe_totals(struct request *request, struct result *result,
                             const struct census_entry **entries, size_t count) {
  sort_by_place(request, entries, count);
  result_add_unsigned(result, "count", count);
  result_add_null(result, "total_bytes"); /* keeps its place, ahead of the devices */
  struct result *devices = result_add_record(result, "devices");
  struct byte_counter counter = {0};
  uint64_t total_bytes = 0;
  for (size_t first = 0, end = 0; first < count; first = end) {
    const char *name = entries[first]->device;
    uint64_t bytes = 0;
    while (end < count && is_same_device(entries[end]->device, name))
      bytes += count_new_bytes(&counter, entries[end++]);
    struct result *device = result_add_record(devices, name);
    result_add_unsigned(device, "count", end - first);
    result_add_unsigned(device, "bytes", bytes);
    total_bytes += bytes;
  }
  result_add_unsigned(result, "total_bytes", total_bytes);
}

struct claimant {
  const struct census_entry *entry;
  uint32_t rank;
};

static int by_place_then_claim(const void *left, const void *right) {
  const struct claimant *a = left;
  const struct claimant *b = right;
  int order = compare_places(a->entry, b->entry);
  if (order != 0)
    return order;
  if (a->rank != b->rank)
    return COMPARE(a->rank, b->rank);
  return census_compare_claims(a->entry, b->entry);
}

struct group {
  struct group *same_hash;
  const char *name;
  uint64_t count, bytes;
};

struct groups {
  struct array all; /* of pointers */
  struct address_map by_hash;
};

static struct group *group_named(struct groups *groups, const char *name) {
  uint64_t hash = string_hash(STRING_HASH_SEED, name, strlen(name)) | 1;
  struct group *first = address_map_get_pointer(&groups->by_hash, hash);
  for (struct group *group = first; group; group = group->same_hash)
    if (string_equals(group->name, name))
      return group;
  struct arena *arena = groups->all.arena;
  struct group *group = ARENA_NEW(arena, struct group, 1);
  *group = (struct group){.same_hash = first, .name = arena_format(arena, "%s", name)};
  address_map_put_pointer(&groups->by_hash, hash, group);
  array_append(&groups->all, (const void *)&group, 1);
  return group;
}

static const char *name_of_group(const struct census *census, struct grouping *grouping,
                                 const struct census_entry *entry, enum group_by by) {
  if (by == GROUP_BY_HOLDER)
    return grouping_holder_of(grouping, entry->address);
  if (by != GROUP_BY_SHAPE)
    return by == GROUP_BY_DTYPE ? entry->dtype->name : entry->device;
  struct text shape = text_create(census->program->request->arena);
  header_add_sizes(&shape, census_read(census, entry), ", ", SIZE_MAX);
  return shape.data;
}

static int by_size(const void *left, const void *right) {
  const struct group *a = *(struct group *const *)left;
  const struct group *b = *(struct group *const *)right;
  if (a->bytes != b->bytes)
    return COMPARE(b->bytes, a->bytes);
  if (a->count != b->count)
    return COMPARE(b->count, a->count);
  return strverscmp(a->name, b->name);
}

void summing_describe_groups(struct result *result, const struct census *census,
                             const struct census_entry *const *entries, size_t count,
                             enum group_by by, size_t limit) {
  struct request *request = census->program->request;
  struct grouping grouping = grouping_create(request, census->names);
  struct claimant *claimants = ARENA_NEW(request->arena, struct claimant, count);
  for (size_t i = 0; i < count; i++)
    claimants[i] = (struct claimant){.entry = entries[i],
                                     .rank = grouping_rank_of(&grouping, entries[i]->address)};
  qsort(claimants, count, sizeof *claimants, by_place_then_claim);

  struct groups groups = {.all = array_create(request->arena, sizeof(struct group *)),
                          .by_hash = address_map_create(request->arena)};
  struct byte_counter counter = {0};
  for (size_t i = 0;
       i < count && request_keep_going(request, "grouping", (double)i / (double)count); i++) {
    WITH_SCRATCH(request);
    struct group *group =
        group_named(&groups, name_of_group(census, &grouping, claimants[i].entry, by));
    group->count++;
    group->bytes += count_new_bytes(&counter, claimants[i].entry);
  }
  qsort(groups.all.items, groups.all.count, groups.all.item_size, by_size);

  struct result *rows = result_add_list(result, "groups");
  for (size_t i = 0; i < MIN(groups.all.count, limit); i++) {
    const struct group *group = ((struct group **)groups.all.items)[i];
    struct result *row = result_add_record(rows, NULL);
    result_add_text(row, "name", group->name);
    result_add_unsigned(row, "count", group->count);
    result_add_unsigned(row, "bytes", group->bytes);
  }
  result_add_unsigned(result, "group_count", groups.all.count);
}
