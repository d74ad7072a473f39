#include "search/entries.h"

#include "base/numbers.h"
#include "base/text.h"
#include "base/workers.h"

#include <string.h>

static const struct family *family_of(const struct census *census,
                                      const struct census_entry *entry) {
  return census->families[entry->family];
}

bool entries_end_reading(struct census *census, struct attempt attempt) {
  struct error failure;
  if (attempt_end_keeping(attempt, ERRORS_OF_MEMORY, &failure))
    return true;
  if (!error_is(&failure, ERRORS_OF_MISSING_KNOWLEDGE))
    return false;
  census->lacks_parts = true;
  if (!census->why_incomplete)
    census->why_incomplete = arena_format(&attempt.request->results, "%s", failure.message);
  return true;
}

/* Entries share one copy of each name, which lasts as long as they may. */
static const char *keep_device_name(struct census *census, const char *device) {
  static const char MEMO_KEY;
  struct known_device {
    struct known_device *next;
    const char *name;
  };
  if (!device || string_equals(census->last_device, device))
    return device ? census->last_device : NULL;
  struct program *program = census->program;
  void **memo = program_stop_memo(program, &MEMO_KEY);
  struct known_device *known = *memo;
  while (known && !string_equals(known->name, device))
    known = known->next;
  if (!known) {
    struct arena *arena = program_stop_arena(program);
    known = ARENA_NEW(arena, struct known_device, 1);
    *known = (struct known_device){.next = *memo, .name = arena_format(arena, "%s", device)};
    *memo = known;
  }
  census->last_device = known->name;
  return known->name;
}

/* Fills in `entry->storage`, and returns whether the tensor is live. A freed one makes no sense
 * either, so one that makes none needs a live storage or a live holder. */
static bool confirm_live(struct census *census, struct census_entry *entry) {
  struct program *program = census->program;
  const struct family *family = family_of(census, entry);
  struct attempt attempt = attempt_begin(program->request);
  family->read_storage(program, entry->address, &entry->storage);
  bool has_sound_parts = entries_end_reading(census, attempt);
  if (!has_sound_parts)
    entry->storage = (struct storage_facts){0};
  if (has_sound_parts && (!entry->is_senseless || entry->storage.object))
    return true;
  return entry->is_senseless && family->has_live_holder &&
         family->has_live_holder(program, entry->address);
}

static void fill_plain_entry(struct census_entry *entry, const struct plain_tensor *plain) {
  entry->storage = plain->storage;
  entry->dtype = plain->dtype;
  entry->count = plain->count;
  entry->device = plain->device;
}

static bool read_plain_entry(struct census *census, struct census_entry *entry) {
  const struct family *family = family_of(census, entry);
  struct plain_tensor plain;
  if (!family->read_plain || !family->read_plain(census->program, entry->address, &plain))
    return false;
  fill_plain_entry(entry, &plain);
  entry->device = keep_device_name(census, plain.device);
  return true;
}

static bool read_any_entry(struct census *census, struct census_entry *entry) {
  struct program *program = census->program;
  struct attempt attempt = attempt_begin(program->request);
  const struct tensor *tensor = census_read_even_if_damaged(census, entry, &entry->is_senseless);
  if (!tensor->dtype) /* it may never have been one, so it may point anywhere */
    attempt_end(attempt, ERRORS_OF_A_WILD_POINTER);
  if (!entries_end_reading(census, attempt) || !tensor->dtype || !confirm_live(census, entry))
    return false;
  entry->is_fake = tensor_is_fake(tensor);
  const struct tensor *parts[INNER_TENSOR_LIMIT];
  entry->has_parts = tensor_list_inner(tensor, parts) > 0;
  entry->has_problem = tensor_problem(tensor) != NULL;
  entry->dtype = tensor->dtype;
  entry->count = tensor_count(tensor);
  entry->device = keep_device_name(census, tensor->device);
  return true;
}

bool entries_read_one(struct census *census, struct census_entry *entry) {
  struct program *program = census->program;
  WITH_SCRATCH(program->request);
  if (!read_plain_entry(census, entry) && !read_any_entry(census, entry))
    return false;
  struct roles roles = {0};
  struct attempt attempt = attempt_begin(program->request);
  family_of(census, entry)->read_roles(program, entry->address, &census->memo, &roles);
  entries_end_reading(census, attempt);
  entry->gradient = roles.gradient;
  entry->is_parameter = roles.is_parameter;
  entry->is_view = roles.is_view;
  entry->node = roles.node;
  entry->python_object = roles.python_object;
  return true;
}

/* ---- Reading very many. They go in waves. Threads take the bare ones of a wave, and this thread
 * then takes the others, which may show the family new sorts for the next. */

enum { FIRST_WAVE = 2048, LARGEST_WAVE = 1 << 16, TASK_CANDIDATES = 1024 };

struct wave {
  const uint64_t *addresses;
  struct census_entry *entries; /* one for each; its dtype is null until it has been read */
  size_t count;
  struct bare_reader reader;
};

static void read_bare_entries(struct request *request, void *context, int worker, int64_t task) {
  (void)worker;
  const struct wave *wave = context;
  size_t first = (size_t)task * TASK_CANDIDATES;
  for (size_t i = first; i < MIN(first + TASK_CANDIDATES, wave->count); i++) {
    struct plain_tensor plain;
    uint64_t python_object;
    if (!wave->reader.read(wave->reader.context, request, wave->addresses[i], &plain,
                           &python_object))
      continue;
    fill_plain_entry(&wave->entries[i], &plain);
    wave->entries[i].python_object = python_object;
  }
}

static void start_wave(struct census *census, const struct family *family, struct wave *wave,
                       int threads) {
  struct program *program = census->program;
  if (!family->bare_reader_of || !program->memory->is_direct)
    return;
  wave->reader = family->bare_reader_of(program, census->memo);
  struct job job = {.work = "reading tensors",
                    .total = (int64_t)(wave->count - 1) / TASK_CANDIDATES + 1,
                    .run = read_bare_entries,
                    .context = wave};
  workers_run(program->request, &job, workers_count(threads, job.total), 0, job.total);
}

/* Moves the live entries to the wave's start, clears the rest, and returns how many there are. */
static size_t finish_wave(struct census *census, uint8_t family, const struct wave *wave) {
  struct request *request = census->program->request;
  size_t live = 0;
  for (size_t i = 0; i < wave->count && request_ok(request); i++) {
    struct census_entry entry = wave->entries[i];
    entry.address = wave->addresses[i];
    entry.family = family;
    if (entry.dtype)
      entry.device = keep_device_name(census, entry.device);
    else if (!request_keep_going(request, "reading tensors", (double)i / (double)wave->count) ||
             !entries_read_one(census, &entry))
      continue;
    wave->entries[live++] = entry;
  }
  memset(wave->entries + live, 0, (wave->count - live) * sizeof *wave->entries);
  return live;
}

size_t entries_read_all(struct census *census, uint8_t family, struct candidates candidates,
                        int threads, struct census_entry *entries) {
  struct request *request = census->program->request;
  struct progress_part outer_part = request->part;
  size_t live = 0;
  for (size_t done = 0; done < candidates.count && request_ok(request);) {
    size_t most = MIN(MAX(done, FIRST_WAVE), LARGEST_WAVE);
    struct wave wave = {.addresses = candidates.addresses + done,
                        .entries = entries + live,
                        .count = MIN(candidates.count - done, most)};
    request_set_inner_part(request, outer_part, done / most, (candidates.count - 1) / most + 1);
    if (done > 0)
      start_wave(census, census->families[family], &wave, threads);
    live += finish_wave(census, family, &wave);
    done += wave.count;
  }
  request->part = outer_part;
  return live;
}
