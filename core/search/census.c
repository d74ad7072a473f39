#include "search/census.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "python/interpreter.h"
#include "search/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct family *family_of(const struct census *census,
                                      const struct census_entry *entry) {
  return census->families[entry->family];
}

/* Ends an attempt to read a part of a candidate, and returns whether the tensor may still be live.
 * It may if the part was read, or if it is only missing, which makes the census incomplete. */
static bool end_reading(struct census *census, struct attempt attempt) {
  struct error failure;
  if (attempt_end_keeping(attempt, ERRORS_OF_MEMORY, &failure))
    return true;
  if (!error_is(&failure, ERRORS_OF_MISSING_KNOWLEDGE))
    return false;
  if (!census->why_incomplete)
    census->why_incomplete = arena_format(&attempt.request->results, "%s", failure.message);
  return true;
}

/* Neighbours are nearly always on one device, so they share its name. */
static const char *keep_device_name(struct census *census, const char *device) {
  const char *last = census->count ? census->entries[census->count - 1].device : NULL;
  if (string_equals(last, device))
    return last;
  return arena_format(&census->program->request->results, "%s", device);
}

/* Reads the tensor. If it makes no sense but has a dtype, the error is forgiven, and becomes its
 * problem. Only the sizes are kept then, as what may have been its shape. */
static struct tensor *read_even_if_damaged(struct program *program, const struct family *family,
                                           uint64_t address, bool *is_senseless) {
  struct error damage = {0};
  struct attempt attempt = attempt_begin(program->request);
  struct tensor *tensor = family->read(program, address);
  if (tensor->dtype)
    attempt_end_keeping(attempt, ERROR_INVALID | ERROR_UNMAPPED, &damage);
  *is_senseless = damage.kind != ERROR_NONE;
  if (!*is_senseless)
    return tensor;
  struct tensor *remains = tensor_create(program->request);
  *remains = (struct tensor){.dtype = tensor->dtype,
                             .device = tensor->device,
                             .rank = tensor->rank,
                             .shape_is_stale = true};
  memcpy(remains->sizes, tensor->sizes, sizeof tensor->sizes);
  tensor_set_invalid(program->request, remains, damage.message);
  return remains;
}

/* Fills in `entry->storage`, and returns whether the tensor is live. A freed one makes no sense
 * either, so one that makes none needs a live storage or a live holder. */
static bool confirm_live(struct census *census, struct census_entry *entry) {
  struct program *program = census->program;
  const struct family *family = family_of(census, entry);
  struct attempt attempt = attempt_begin(program->request);
  family->read_storage(program, entry->address, &entry->storage);
  bool has_sound_parts = end_reading(census, attempt);
  if (!has_sound_parts)
    entry->storage = (struct storage_facts){0};
  if (has_sound_parts && (!entry->is_senseless || entry->storage.object))
    return true;
  return entry->is_senseless && family->has_live_holder &&
         family->has_live_holder(program, entry->address);
}

bool census_read_entry(struct census *census, struct census_entry *entry) {
  struct program *program = census->program;
  const struct family *family = family_of(census, entry);
  WITH_SCRATCH(program->request);
  struct attempt attempt = attempt_begin(program->request);
  const struct tensor *tensor =
      read_even_if_damaged(program, family, entry->address, &entry->is_senseless);
  if (!tensor->dtype) /* it may never have been one, so it may point anywhere */
    attempt_end(attempt, ERRORS_OF_A_WILD_POINTER);
  if (!end_reading(census, attempt) || !tensor->dtype || !confirm_live(census, entry))
    return false;

  struct roles roles = {0};
  attempt = attempt_begin(program->request);
  family->read_roles(program, entry->address, &census->memo, &roles);
  end_reading(census, attempt);

  entry->gradient = roles.gradient;
  entry->is_parameter = roles.is_parameter;
  entry->is_view = roles.is_view;
  entry->node = roles.node;
  entry->python_object = roles.python_object;
  entry->is_fake = tensor_is_fake(tensor);
  const struct tensor *parts[INNER_TENSOR_LIMIT];
  entry->has_parts = tensor_list_inner(tensor, parts) > 0;
  entry->has_problem = tensor_problem(tensor) != NULL;
  entry->dtype = tensor->dtype;
  entry->count = tensor_count(tensor);
  entry->device = keep_device_name(census, tensor->device);
  return true;
}

void census_note_lost_memory(struct census *census, uint64_t unread_bytes) {
  struct request *request = census->program->request;
  uint64_t lost_bytes = census->regions.lost_bytes;
  if (!lost_bytes && !unread_bytes)
    return;
  census->why_incomplete = arena_format(
      request->arena, "%" PRIu64 " bytes of the program's memory %s", lost_bytes + unread_bytes,
      lost_bytes ? census->regions.why_lost : "cannot be read");
  request->is_partial = true;
}

/* Memory that cannot change is swept only once, for however many commands and threads. */
static struct candidates find_candidates(struct census *census, uint8_t family,
                                         const struct object_filter *filter, int threads) {
  struct program *program = census->program;
  if (!program_is_frozen(program))
    return sweep_run(program, &census->regions, filter, threads);
  void **memo = program_memo(program, census->families[family]);
  if (*memo)
    return *(struct candidates *)*memo;
  struct candidates found = sweep_run(program, &census->regions, filter, threads);
  if (!request_ok(program->request))
    return found;
  struct candidates *kept = ARENA_NEW(&program->lasting, struct candidates, 1);
  *kept = found;
  kept->addresses = memcpy(ARENA_NEW(&program->lasting, uint64_t, found.count), found.addresses,
                           found.count * sizeof *found.addresses);
  *memo = kept;
  return found;
}

static void add_family(struct census *census, uint8_t family, const struct object_filter *filter,
                       int threads) {
  struct request *request = census->program->request;
  struct candidates candidates = find_candidates(census, family, filter, threads);
  census_note_lost_memory(census, candidates.unread_bytes);

  struct census_entry *entries =
      ARENA_NEW(request->arena, struct census_entry, census->count + candidates.count);
  if (census->count > 0)
    memcpy(entries, census->entries, census->count * sizeof *entries);
  census->entries = entries;
  census->memo = 0;
  for (size_t i = 0; i < candidates.count; i++) {
    if (!request_keep_going(request, "reading tensors", (double)i / (double)candidates.count))
      return;
    struct census_entry entry = {.address = candidates.addresses[i], .family = family};
    if (census_read_entry(census, &entry))
      entries[census->count++] = entry;
  }
}

/* Whether it uses a storage although it makes no sense, or claims one as its own that was made for
 * another size. */
static bool is_misfit(const struct census_entry *entry) {
  if (!entry->storage.object)
    return false;
  if (entry->is_senseless)
    return true;
  return !entry->is_view &&
         (uint64_t)entry->count * (uint64_t)entry->dtype->size != entry->storage.bytes;
}

/* The tensors that use a storage which has at least one misfit. */
struct storage_users {
  uint64_t storage; /* it comes first, for compare_words */
  const struct family *family;
  uint64_t fitting;
  bool misfits_are_stale;
};

static struct storage_users *find_users(const struct array *all, uint64_t storage) {
  return bsearch(&storage, all->items, all->count, all->item_size, compare_words);
}

/* In order of storage. One with several misfits comes several times, and find_users always gives
 * the same of those. */
static struct array list_storages_with_misfits(const struct census *census) {
  struct array all = array_create(census->program->request->arena, sizeof(struct storage_users));
  const struct census_entry *end = census->entries + census->count;
  for (const struct census_entry *entry = census->entries; entry < end; entry++)
    if (is_misfit(entry))
      array_append(&all,
                   &(struct storage_users){.storage = entry->storage.object,
                                           .family = family_of(census, entry)},
                   1);
  qsort(all.items, all.count, all.item_size, compare_words);
  for (const struct census_entry *entry = census->entries; entry < end; entry++) {
    struct storage_users *users = find_users(&all, entry->storage.object);
    if (users && !is_misfit(entry))
      users->fitting++;
  }
  return all;
}

/* A freed tensor's parts look live again once their memory holds another tensor's. That storage
 * then has more users than references, and the extra ones are those that it was not made for. */
static void drop_stale_users(struct census *census) {
  WITH_SCRATCH(census->program->request);
  struct array all = list_storages_with_misfits(census);
  for (size_t i = 0; i < all.count; i++) {
    struct storage_users *users = (struct storage_users *)all.items + i;
    if (users->fitting == 0)
      continue;
    struct attempt attempt = attempt_begin(census->program->request);
    uint64_t references = users->family->count_storage_references(census->program, users->storage);
    users->misfits_are_stale = request_ok(attempt.request) && users->fitting >= references;
    end_reading(census, attempt);
  }
  size_t kept = 0;
  for (size_t i = 0; i < census->count; i++) {
    const struct census_entry *entry = &census->entries[i];
    if (!is_misfit(entry) || !find_users(&all, entry->storage.object)->misfits_are_stale)
      census->entries[kept++] = *entry;
  }
  census->count = kept;
}

static void link_gradients(struct census *census) {
  for (size_t i = 0; i < census->count; i++) {
    const struct census_entry *entry = &census->entries[i];
    struct census_entry *gradient = entry->gradient ? census_find(census, entry->gradient) : NULL;
    if (gradient)
      gradient->gradient_of = entry->address;
  }
}

struct census census_create(struct program *program, const struct family *const *families) {
  return (struct census){.program = program,
                         .families = families,
                         .entries = ARENA_NEW(program->request->arena, struct census_entry, 0)};
}

void census_add(struct census *census, const struct census_entry *entries, size_t count) {
  if (count == 0)
    return;
  struct census_entry *all =
      ARENA_NEW(census->program->request->arena, struct census_entry, census->count + count);
  memcpy(all, census->entries, census->count * sizeof *all);
  memcpy(all + census->count, entries, count * sizeof *all);
  census->entries = all;
  census->count += count;
  qsort(all, census->count, sizeof *all, compare_words);
  link_gradients(census);
  if (census->why_incomplete)
    census->program->request->is_partial = true;
}

bool census_take(struct program *program, const struct family *const *families, int threads,
                 struct census *census) {
  struct request *request = program->request;
  *census = census_create(program, families);
  census->was_searched = true;
  if (!program_require_stopped(program))
    return false;
  census->regions = space_list_regions(program->memory, request);

  const char *why_absent = "no framework can be searched for";
  int present = 0;
  for (uint8_t family = 0; families[family] && request_ok(request); family++) {
    struct object_filter filter;
    if (families[family]->recognise && families[family]->recognise(program, &filter, &why_absent)) {
      add_family(census, family, &filter, threads);
      present++;
    }
  }
  if ((present == 0 && !python_of(program)) || !request_ok(request))
    return request_refuse(request, "%s", why_absent);
  if (present == 0)
    census->why_unsearched = why_absent;
  if (present > 1) /* each family's are in order already */
    qsort(census->entries, census->count, sizeof *census->entries, compare_words);
  drop_stale_users(census);
  link_gradients(census);
  if (census->why_incomplete)
    request->is_partial = true;
  return request_ok(request);
}

struct census_entry *census_find(const struct census *census, uint64_t address) {
  return bsearch(&address, census->entries, census->count, sizeof *census->entries, compare_words);
}

int census_compare_claims(const struct census_entry *left, const struct census_entry *right) {
  if (left->is_parameter != right->is_parameter)
    return left->is_parameter ? -1 : 1;
  if (left->is_view != right->is_view)
    return left->is_view ? 1 : -1;
  if (left->count != right->count)
    return left->count > right->count ? -1 : 1;
  return COMPARE(left->address, right->address);
}

struct tensor *census_read(const struct census *census, const struct census_entry *entry) {
  bool is_senseless;
  struct tensor *tensor = read_even_if_damaged(census->program, family_of(census, entry),
                                               entry->address, &is_senseless);
  tensor_absorb_error(census->program->request, tensor);
  if (!tensor->dtype) /* an interrupt, or a core that has changed */
    *tensor = (struct tensor){.reason = tensor->reason,
                              .dtype = entry->dtype,
                              .device = entry->device,
                              .shape_is_stale = true};
  return tensor;
}
