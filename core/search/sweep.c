/* The sweep goes in rounds. Threads probe the stretches that are due, and the data of what they
 * have found is then cut out of those that remain, which gives new ends to probe. When no end is
 * left, the stretches are halved, or once they are short, read further. */
#include "search/sweep.h"

#include "base/numbers.h"
#include "base/text.h"
#include "base/workers.h"
#include "memory/core_file.h"
#include "search/probe.h"

#include <stdlib.h>
#include <string.h>

enum {
  SHORTEST_HALVED = 16 << 20, /* a disk gives shorter pieces than this slowly */
  LONGEST_UNSHARED = 4 << 20,
  WORTH_A_GUESS = 256 << 20,
  /* Finding one tensor after another takes a round each, so it must not hold up the rest. */
  ROUNDS_BETWEEN_WIDENINGS = 256,
};

struct share {
  struct arena arena; /* it grows on the worker's thread, so it cannot be the request's */
  struct prober prober;
};

struct sweep {
  struct program *program;
  const struct sweep_plan *plan;
  struct share *shares;
  int share_count;
  struct array stretches; /* what is left, in order */
  struct array spare;     /* room for the next round's */
  struct array due;       /* pointers into `stretches` */
  uint64_t whole_bytes, bytes_left;
  bool has_guessed;
  struct progress_part outer_part;
};

static bool is_empty(struct address_range range) {
  return range.start >= range.end;
}

static struct stretch fresh_stretch(struct address_range range) {
  return (struct stretch){
      .range = range, .patience = PROBE_BYTES, .start_is_due = true, .end_is_due = true};
}

/* ---- Probing */

static void probe_one(struct request *request, void *context, int worker, int64_t task) {
  const struct sweep *sweep = context;
  struct share *share = &sweep->shares[worker];
  share->arena.out_of_memory = request->results.out_of_memory; /* it must jump within this thread */
  probe_stretch(request, &share->prober, ((struct stretch **)sweep->due.items)[task]);
}

/* Returns false if none was due. */
static bool probe_all(struct sweep *sweep) {
  struct request *request = sweep->program->request;
  struct stretch *stretches = sweep->stretches.items;
  sweep->bytes_left = 0;
  sweep->due.count = 0;
  for (struct stretch *each = stretches; each < stretches + sweep->stretches.count; each++) {
    sweep->bytes_left += each->range.end - each->range.start;
    if (each->start_is_due || each->end_is_due)
      array_append(&sweep->due, (const void *)&each, 1);
  }
  struct job job = {.work = "looking for tensors",
                    .total = (int64_t)sweep->due.count,
                    .run = probe_one,
                    .context = sweep};
  if (job.total == 0)
    return false;
  request_set_inner_part(request, sweep->outer_part, sweep->whole_bytes - sweep->bytes_left,
                         sweep->whole_bytes);
  workers_run(request, &job,
              MIN(workers_count(sweep->plan->threads, job.total), sweep->share_count), 0,
              job.total);
  return true;
}

/* ---- Cutting out data */

/* The pages at its ends are shared with its neighbours. */
static struct address_range inner_pages(struct address_range data) {
  enum { PAGE = SMALLEST_PAGE_BYTES };
  if (is_empty(data) || data.end - data.start < (uint64_t)PROBE_BYTES)
    return (struct address_range){0};
  return (struct address_range){.start = data.start - data.start % PAGE + PAGE,
                                .end = data.end - 1 - (data.end - 1) % PAGE};
}

/* Returns the new ranges, in order of their starts. */
static struct array learn_data(struct sweep *sweep) {
  const struct sweep_plan *plan = sweep->plan;
  struct array data = array_create(sweep->program->request->arena, sizeof(struct address_range));
  for (int i = 0; i < sweep->share_count; i++) {
    struct array *large = &sweep->shares[i].prober.large;
    for (size_t n = 0; n < large->count && plan->data_of; n++) {
      struct address_range range =
          inner_pages(plan->data_of(plan->context, ((uint64_t *)large->items)[n]));
      regions_append(&data, range.start, range.end);
    }
    large->count = 0;
  }
  qsort(data.items, data.count, data.item_size, compare_words);
  return data;
}

/* Returns an empty range at each place to look, in order. Cutting that out gives two ends there. */
static struct array guess_places(struct sweep *sweep) {
  struct array guesses = sweep->plan->guess(sweep->plan->context);
  struct array places = array_create(sweep->program->request->arena, sizeof(struct address_range));
  qsort(guesses.items, guesses.count, guesses.item_size, compare_words);
  for (size_t i = 0; i < guesses.count; i++) {
    uint64_t address = ((const uint64_t *)guesses.items)[i];
    uint64_t page = address - address % SMALLEST_PAGE_BYTES;
    array_append(&places, &(struct address_range){.start = page, .end = page}, 1);
  }
  sweep->has_guessed = true;
  return places;
}

static void keep_stretch(struct sweep *sweep, struct stretch stretch) {
  if (!is_empty(stretch.range))
    array_append(&sweep->spare, &stretch, 1);
}

static void keep_halves(struct sweep *sweep, struct stretch stretch) {
  uint64_t half = (stretch.range.end - stretch.range.start) / 2;
  struct stretch first = stretch;
  struct stretch second = stretch;
  first.range.end = second.range.start = stretch.range.start + half - half % SMALLEST_PAGE_BYTES;
  first.end_is_due = second.start_is_due = true;
  keep_stretch(sweep, first);
  keep_stretch(sweep, second);
}

/* One that still has objects is halved, so that more threads can take part. */
static void keep_for_next_round(struct sweep *sweep, struct stretch stretch, bool widens) {
  if (is_empty(stretch.range))
    return;
  uint64_t bytes = stretch.range.end - stretch.range.start;
  bool has_objects = stretch.start_is_due || stretch.end_is_due;
  if (has_objects ? bytes > LONGEST_UNSHARED : widens && bytes > SHORTEST_HALVED) {
    keep_halves(sweep, stretch);
    return;
  }
  if (widens && !has_objects) {
    stretch.patience = MIN(2 * stretch.patience, SHORTEST_HALVED);
    stretch.start_is_due = true;
  }
  keep_stretch(sweep, stretch);
}

/* `data` is at the first range that may reach into the stretch. */
static void keep_around_data(struct sweep *sweep, struct stretch stretch,
                             const struct address_range *data, const struct address_range *end) {
  for (; data < end && data->start < stretch.range.end; data++) {
    if (data->end <= stretch.range.start)
      continue;
    struct stretch before = stretch;
    before.range.end = MAX(data->start, stretch.range.start);
    before.end_is_due = true;
    keep_stretch(sweep, before);
    stretch.range.start = MIN(data->end, stretch.range.end);
    stretch.start_is_due = true;
    stretch.patience = PROBE_BYTES;
  }
  keep_stretch(sweep, stretch);
}

static void plan_next_round(struct sweep *sweep, struct array cuts, bool widens) {
  const struct address_range *data = cuts.items;
  const struct address_range *end = data + cuts.count;
  const struct stretch *stretches = sweep->stretches.items;
  sweep->spare.count = 0;
  for (const struct stretch *each = stretches; each < stretches + sweep->stretches.count; each++) {
    while (data < end && data->end <= each->range.start)
      data++;
    if (data < end && data->start < each->range.end)
      keep_around_data(sweep, *each, data, end);
    else
      keep_for_next_round(sweep, *each, widens);
  }
  struct array used = sweep->stretches;
  sweep->stretches = sweep->spare;
  sweep->spare = used;
}

static void run_rounds(struct sweep *sweep) {
  struct request *request = sweep->program->request;
  for (int round = 1; sweep->stretches.count > 0 && request_ok(request); round++) {
    WITH_SCRATCH(request);
    bool widens = !probe_all(sweep) || round % ROUNDS_BETWEEN_WIDENINGS == 0;
    plan_next_round(sweep, learn_data(sweep), false);
    if (widens && sweep->plan->guess && !sweep->has_guessed && sweep->bytes_left > WORTH_A_GUESS)
      plan_next_round(sweep, guess_places(sweep), false);
    else if (widens)
      plan_next_round(sweep, array_create(request->arena, sizeof(struct address_range)), true);
  }
}

/* ---- The whole */

static void clear_arena(void *arena) {
  arena_clear(arena);
}

static void create_shares(struct sweep *sweep) {
  struct program *program = sweep->program;
  struct request *request = program->request;
  sweep->share_count =
      program->memory->is_direct ? workers_count(sweep->plan->threads, INT64_MAX) : 1;
  sweep->shares = ARENA_NEW(&request->results, struct share, (size_t)sweep->share_count);
  for (struct share *share = sweep->shares; share < sweep->shares + sweep->share_count; share++) {
    share->arena.out_of_memory = request->results.out_of_memory;
    request_on_end(request, clear_arena, &share->arena);
    share->prober =
        prober_create(program, sweep->plan->regions, sweep->plan->filter, &share->arena);
  }
}

struct shared_run {
  struct found_run run; /* it comes first, for compare_words */
  const struct prober *prober;
};

static struct candidates collect_shares(struct sweep *sweep, struct arena *arena) {
  struct candidates all = {0};
  struct array runs = array_create(sweep->program->request->arena, sizeof(struct shared_run));
  for (int i = 0; i < sweep->share_count; i++) {
    const struct prober *prober = &sweep->shares[i].prober;
    for (size_t n = 0; n < prober->runs.count; n++)
      array_append(&runs,
                   &(struct shared_run){.run = ((const struct found_run *)prober->runs.items)[n],
                                        .prober = prober},
                   1);
    all.count += prober->found.count;
    all.unread_bytes += prober->unread_bytes;
  }
  qsort(runs.items, runs.count, runs.item_size, compare_words);
  uint64_t *next = all.addresses = ARENA_NEW(arena, uint64_t, all.count);
  for (size_t n = 0; n < runs.count; n++) {
    const struct shared_run *each = (const struct shared_run *)runs.items + n;
    next = mempcpy(next, (const uint64_t *)each->prober->found.items + each->run.first,
                   each->run.count * sizeof *next);
  }
  for (int i = 0; i < sweep->share_count; i++)
    arena_clear(&sweep->shares[i].arena);
  return all;
}

/* A core has all of a library's initialised data if any of it was written, which for CUDA's is
 * hundreds of megabytes. Its last page also has the start of the variables that begin as zeros. */
static struct address_range without_library_data(const struct program *program,
                                                 struct address_range region) {
  const struct core_mapping *mapping =
      program->core ? core_file_mapping(program->core, region.start) : NULL;
  if (!mapping || mapping->size < LARGEST_PAGE_BYTES ||
      !(string_ends_with(mapping->path, ".so") || strstr(basename(mapping->path), ".so.")))
    return region;
  uint64_t last_page = mapping->address + mapping->size - LARGEST_PAGE_BYTES;
  region.start = MIN(MAX(last_page, region.start), region.end);
  return region;
}

struct candidates sweep_run(struct program *program, const struct sweep_plan *plan,
                            struct arena *arena) {
  struct request *request = program->request;
  WITH_SCRATCH(request);
  struct sweep sweep = {.program = program,
                        .plan = plan,
                        .outer_part = request->part,
                        .stretches = array_create(request->arena, sizeof(struct stretch)),
                        .spare = array_create(request->arena, sizeof(struct stretch)),
                        .due = array_create(request->arena, sizeof(struct stretch *))};
  for (size_t i = 0; i < plan->regions->count; i++) {
    struct stretch stretch = fresh_stretch(without_library_data(program, plan->regions->items[i]));
    array_append(&sweep.stretches, &stretch, 1);
    sweep.whole_bytes += stretch.range.end - stretch.range.start;
  }
  create_shares(&sweep);
  run_rounds(&sweep);
  request->part = sweep.outer_part;
  return collect_shares(&sweep, arena);
}
