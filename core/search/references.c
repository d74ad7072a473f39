#include "search/references.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/memory.h"

#include <inttypes.h>
#include <stdlib.h>

struct finder {
  const struct census *census;
  struct census_entry *by_start; /* copies of the entries that hold memory */
  size_t holder_count;
  int *last_seen;         /* for each entry of the census: 1 + the last level that led to it */
  int level;              /* of the frame that is being searched */
  struct reference **end; /* of that frame's list */
};

/* Of those that share a storage, the last has the best claim to it. */
static int by_start(const void *left, const void *right) {
  const struct census_entry *a = left;
  const struct census_entry *b = right;
  if (a->storage.start != b->storage.start)
    return COMPARE(a->storage.start, b->storage.start);
  return census_compare_claims(b, a);
}

static const struct census_entry *find_by_data(const struct finder *finder, uint64_t pointer) {
  if (finder->holder_count == 0)
    return NULL;
  size_t low = 0;
  size_t high = finder->holder_count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (finder->by_start[middle].storage.start <= pointer)
      low = middle;
    else
      high = middle;
  }
  const struct census_entry *found = &finder->by_start[low];
  if (pointer - found->storage.start >= found->storage.bytes)
    return NULL;
  return census_find(finder->census, found->address);
}

/* The tensor that the handle or Python object at `holder` keeps, if that is what is there. */
static const struct census_entry *find_by_holder(const struct census *census, uint8_t family,
                                                 uint64_t holder) {
  struct program *program = census->program;
  const struct family *operations = census->families[family];
  const struct census_entry *held = NULL;
  struct attempt attempt = attempt_begin(program->request);
  for (int word = 0; word < operations->holder_words && !held; word++) {
    uint64_t object = memory_word(program, holder + (uint64_t)word * sizeof object);
    const struct census_entry *entry = census_find(census, object);
    if (entry && entry->family == family && operations->is_held_by(program, object, holder, word))
      held = entry;
  }
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? held : NULL;
}

static const struct census_entry *find_tensor(const struct census *census, uint64_t pointer) {
  const struct census_entry *entry = census_find(census, pointer);
  if (pointer % sizeof pointer != 0 || !regions_find(&census->regions, pointer))
    return entry;
  for (uint8_t family = 0; census->families[family] && !entry; family++)
    entry = find_by_holder(census, family, pointer);
  return entry;
}

/* Returns the new reference, for the caller to say where it is. Null if the word leads to no
 * tensor, or to one that this frame has already. */
static struct reference *add_reference(struct finder *finder, uint64_t word) {
  const struct census_entry *entry = find_tensor(finder->census, word);
  bool is_to_data = !entry;
  if (is_to_data)
    entry = find_by_data(finder, word);
  if (!entry)
    return NULL;
  int *last_seen = &finder->last_seen[entry - finder->census->entries];
  if (*last_seen == finder->level + 1)
    return NULL;
  *last_seen = finder->level + 1;

  struct reference *added = ARENA_NEW(finder->census->program->request->arena, struct reference, 1);
  *added = (struct reference){.entry = entry, .is_to_data = is_to_data};
  *finder->end = added;
  finder->end = &added->next;
  return added;
}

static void search_registers(struct finder *finder, const struct frame *frame) {
  const struct architecture *architecture = finder->census->program->architecture;
  for (int i = 0; i < architecture->register_count; i++) {
    if (i == architecture->stack_pointer || i == architecture->program_counter ||
        !(frame->registers.known & register_bit(i)))
      continue;
    struct reference *added = add_reference(finder, frame->registers.values[i]);
    if (added)
      added->place = architecture->register_names[i];
  }
}

static void search_slots(struct finder *finder, const struct frame *frame) {
  struct program *program = finder->census->program;
  struct arena *arena = program->request->arena;
  uint64_t sp = frame_sp(program, frame);
  struct attempt attempt = attempt_begin(program->request); /* the stack may be cut off the core */
  for (uint64_t slot = frame->slots.start; slot < frame->slots.end; slot += sizeof slot) {
    uint64_t word = memory_word(program, slot);
    if (!request_ok(program->request))
      break;
    struct reference *added = add_reference(finder, word);
    if (added && slot >= sp)
      added->place = arena_format(arena, "sp+0x%" PRIx64, slot - sp);
    else if (added)
      added->place = arena_format(arena, "sp-0x%" PRIx64, sp - slot);
  }
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

struct frame_references *references_find(const struct census *census, const struct frames *frames) {
  struct request *request = census->program->request;
  struct finder finder = {.census = census,
                          .by_start = ARENA_NEW(request->arena, struct census_entry, census->count),
                          .last_seen = ARENA_NEW(request->arena, int, census->count)};
  for (size_t i = 0; i < census->count; i++)
    if (census->entries[i].storage.bytes)
      finder.by_start[finder.holder_count++] = census->entries[i];
  qsort(finder.by_start, finder.holder_count, sizeof *finder.by_start, by_start);

  struct frame_references *lists =
      ARENA_NEW(request->arena, struct frame_references, (size_t)frames->count);
  for (int level = 0; level < frames->count; level++) {
    if (!request_keep_going(request, "reading the stack", (double)level / frames->count))
      break;
    finder.level = level;
    finder.end = &lists[level].first;
    search_registers(&finder, &frames->items[level]);
    search_slots(&finder, &frames->items[level]);
  }
  return lists;
}
