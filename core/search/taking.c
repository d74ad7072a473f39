#include "search/taking.h"

#include "base/numbers.h"
#include "base/text.h"
#include "python/interpreter.h"
#include "search/entries.h"

#include <stdlib.h>
#include <string.h>

/* ---- Candidates */

struct family_search {
  struct census *census;
  uint8_t family;
  struct search_means means;
};

static struct array guess(void *context) {
  const struct family_search *search = context;
  return search->means.guess(search->census->program);
}

/* Passing over memory that is not data would lose tensors. So the tensor must be sound, its storage
 * its own, and its shape and its storage must agree on the size. */
static struct address_range data_of(void *context, uint64_t candidate) {
  const struct family_search *search = context;
  struct census trial = *search->census; /* what cannot be read is noted when it is read again */
  struct census_entry entry = {.address = candidate, .family = search->family};
  const struct family *family = trial.families[entry.family];
  if (!family->storage_is_own || !entries_read_one(&trial, &entry) || trial.lacks_parts ||
      entry.has_problem || entry.is_fake || !string_equals(entry.device, "cpu") ||
      (uint64_t)saturating_product(entry.count, entry.dtype->size) != entry.storage.bytes)
    return (struct address_range){0};
  struct attempt attempt = attempt_begin(trial.program->request);
  bool is_own = family->storage_is_own(trial.program, entry.storage.object);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND) || !is_own)
    return (struct address_range){0};
  return (struct address_range){entry.storage.start, entry.storage.start + entry.storage.bytes};
}

/* Memory is swept only once at a stop, for however many commands and threads. */
static struct candidates find_candidates(struct census *census, uint8_t family,
                                         const struct object_filter *filter,
                                         struct search_means means) {
  struct program *program = census->program;
  void **memo = program_stop_memo(program, census->families[family]);
  if (*memo)
    return *(struct candidates *)*memo;
  struct sweep_plan plan = {
      .regions = &census->regions,
      .filter = filter,
      .threads = means.threads,
      .guess = means.guess ? guess : NULL,
      .data_of = data_of,
      .context = &(struct family_search){.census = census, .family = family, .means = means}};
  struct candidates *found = ARENA_NEW(program_stop_arena(program), struct candidates, 1);
  *found = sweep_run(program, &plan, program_stop_arena(program));
  if (request_ok(program->request))
    *memo = found;
  return *found;
}

/* The entries go into `arena`. */
static void add_family(struct census *census, uint8_t family, struct candidates candidates,
                       int threads, struct arena *arena) {
  struct census_entry *entries =
      ARENA_NEW(arena, struct census_entry, census->count + candidates.count);
  if (census->count > 0)
    memcpy(entries, census->entries, census->count * sizeof *entries);
  census->entries = entries;
  census->memo = 0;
  census->count += entries_read_all(census, family, candidates, threads, entries + census->count);
}

/* ---- What only seems to be live */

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
                                           .family = census->families[entry->family]},
                   1);
  qsort(all.items, all.count, all.item_size, compare_words);
  for (const struct census_entry *entry = census->entries; entry < end && all.count > 0; entry++) {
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
  if (all.count == 0)
    return;
  for (size_t i = 0; i < all.count; i++) {
    struct storage_users *users = (struct storage_users *)all.items + i;
    if (users->fitting == 0)
      continue;
    struct attempt attempt = attempt_begin(census->program->request);
    uint64_t references = users->family->count_storage_references(census->program, users->storage);
    users->misfits_are_stale = request_ok(attempt.request) && users->fitting >= references;
    entries_end_reading(census, attempt);
  }
  size_t kept = 0;
  for (size_t i = 0; i < census->count; i++) {
    const struct census_entry *entry = &census->entries[i];
    if (!is_misfit(entry) || !find_users(&all, entry->storage.object)->misfits_are_stale)
      census->entries[kept++] = *entry;
  }
  census->count = kept;
}

/* ---- The whole */

/* The entries of the first census at a stop, which nothing changes afterwards. */
struct kept_entries {
  const struct family *const *families;
  struct census_entry *entries; /* null if some could not be read, which the user may put right */
  size_t count;
  bool from_disk;
};

static struct kept_entries **kept_entries_of(struct program *program) {
  static const char MEMO_KEY;
  return (struct kept_entries **)program_stop_memo(program, &MEMO_KEY);
}

static void keep_entries(const struct census *census) {
  struct program *program = census->program;
  struct kept_entries *kept = ARENA_NEW(program_stop_arena(program), struct kept_entries, 1);
  *kept = (struct kept_entries){.families = census->families,
                                .count = census->count,
                                .from_disk = program->request->from_disk};
  if (request_ok(program->request) && !census->lacks_parts && census->count > 0)
    kept->entries = census->entries;
  *kept_entries_of(program) = kept;
}

bool census_take(struct program *program, const struct family *const *families,
                 struct search_means means, struct census *census) {
  struct request *request = program->request;
  *census = census_create(program, families);
  census->was_searched = true;
  census->threads = means.threads;
  if (!program_require_stopped(program))
    return false;
  census->regions = program_regions(program);
  const struct kept_entries *kept = *kept_entries_of(program);
  bool is_known =
      kept && kept->entries && kept->families == families && kept->from_disk == request->from_disk;

  const char *why_absent = "no framework can be searched for";
  int present = 0;
  for (uint8_t family = 0; families[family] && request_ok(request); family++) {
    struct object_filter filter;
    if (!families[family]->recognise || !families[family]->recognise(program, &filter, &why_absent))
      continue;
    struct candidates candidates = find_candidates(census, family, &filter, means);
    census_note_lost_memory(census, candidates.unread_bytes);
    if (!is_known)
      add_family(census, family, candidates, means.threads,
                 kept ? request->arena : program_stop_arena(program));
    present++;
  }
  if ((present == 0 && !python_of(program)) || !request_ok(request))
    return request_refuse(request, "%s", why_absent);
  if (present == 0)
    census->why_unsearched = why_absent;
  if (is_known) {
    census->entries = kept->entries;
    census->count = kept->count;
  } else {
    if (present > 1) /* each family's are in order already */
      qsort(census->entries, census->count, sizeof *census->entries, compare_words);
    drop_stale_users(census);
    census_link_gradients(census);
  }
  if (!kept)
    keep_entries(census);
  if (census->why_incomplete)
    request->is_partial = true;
  return request_ok(request);
}
