#include "search/references.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/memory.h"
#include "search/owners.h"

#include <inttypes.h>
#include <stdlib.h>

enum { VIEWS_TRIED = 64, PLACES_IN_ONE_TENSOR = 4, LIST_LIMIT = 1024 };

/* How many handles there would be if two words were a list of them: its start, and then its length
 * or its end. 0 if they could not be. */
static uint64_t length_of_list(uint64_t start, uint64_t next) {
  if (next <= LIST_LIMIT)
    return next;
  uint64_t bytes = next - start;
  return bytes % sizeof start == 0 && bytes <= LIST_LIMIT * sizeof start ? bytes / sizeof start : 0;
}

struct finder {
  const struct census *census;
  struct census_entry *by_start; /* copies of the entries that hold memory */
  size_t holder_count;
  int *last_seen; /* for each entry of the census: 1 + the last level that led to it */
  int level;      /* of the frame that is being searched */
  struct reference **first, **end; /* of that frame's list */
};

/* Of those that share a storage, the last has the best claim to it. */
static int by_start(const void *left, const void *right) {
  const struct census_entry *a = left;
  const struct census_entry *b = right;
  if (a->storage.start != b->storage.start)
    return COMPARE(a->storage.start, b->storage.start);
  return census_compare_claims(b, a);
}

/* Of the tensors whose storage has the address, picks the best that has an element there. */
static bool find_by_data(const struct finder *finder, uint64_t pointer, struct owner *owner) {
  size_t end = 0;
  for (size_t high = finder->holder_count; end < high;) {
    size_t middle = (end + high) / 2;
    if (finder->by_start[middle].storage.start <= pointer)
      end = middle + 1;
    else
      high = middle;
  }
  *owner = (struct owner){0};
  for (size_t tried = 0; tried < MIN(end, VIEWS_TRIED); tried++) {
    const struct census_entry *copy = &finder->by_start[end - 1 - tried];
    struct owner found;
    if (pointer - copy->storage.start >= copy->storage.bytes ||
        !owners_relate(finder->census, census_find(finder->census, copy->address), pointer, &found))
      break;
    if (!owner->entry || found.index)
      *owner = found;
    if (found.index)
      break;
  }
  return owner->entry != NULL;
}

/* A released storage is left out: it starts at 0, so any small number would seem to be in it. */
static bool find_by_overrun(const struct finder *finder, uint64_t pointer, struct owner *owner) {
  const struct census *census = finder->census;
  *owner = (struct owner){0};
  for (const struct census_entry *entry = census->entries; entry < census->entries + census->count;
       entry++) {
    struct owner found;
    if (entry->has_problem && entry->storage.start &&
        (!owner->entry || census_compare_claims(entry, owner->entry) < 0) &&
        owners_relate(census, entry, pointer, &found))
      *owner = found;
  }
  return owner->entry != NULL;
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

/* A loop has several pointers into one tensor, and each may be the one that matters. */
static bool is_news(const struct finder *finder, const struct reference *reference) {
  if (finder->last_seen[reference->entry - finder->census->entries] != finder->level + 1)
    return true;
  if (!reference->index)
    return false;
  int known_places = 0;
  for (const struct reference *each = *finder->first; each; each = each->next) {
    if (each->entry != reference->entry || !each->is_to_data)
      continue;
    if (each->pointer == reference->pointer)
      return false;
    known_places++;
  }
  return known_places < PLACES_IN_ONE_TENSOR;
}

/* Returns the new reference, for the caller to say where it is. Null if the word leads to no
 * tensor, or says nothing that this frame has not. A shape that overruns its storage covers much
 * else, so that counts only if the word `is_in_use`. */
static struct reference *add_reference(struct finder *finder, uint64_t word, bool is_in_use) {
  word = memory_untag(finder->census->program, word);
  struct reference reference = {.entry = find_tensor(finder->census, word), .pointer = word};
  struct owner owner;
  if (!reference.entry) {
    if (!find_by_data(finder, word, &owner) &&
        !(is_in_use && find_by_overrun(finder, word, &owner)))
      return NULL;
    reference.entry = owner.entry;
    reference.is_to_data = true;
    reference.index = owner.index;
    reference.rank = owner.rank;
  }
  if (!is_news(finder, &reference))
    return NULL;
  finder->last_seen[reference.entry - finder->census->entries] = finder->level + 1;

  struct reference *added = ARENA_NEW(finder->census->program->request->arena, struct reference, 1);
  *added = reference;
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
    struct reference *added =
        add_reference(finder, frame->registers.values[i], frame->was_interrupted);
    if (added)
      added->place = architecture->register_names[i];
  }
}

static const char *place_of_slot(struct arena *arena, uint64_t slot, uint64_t sp) {
  return slot >= sp ? arena_format(arena, "sp+0x%" PRIx64, slot - sp)
                    : arena_format(arena, "sp-0x%" PRIx64, sp - slot);
}

/* The first of a list has been found already, as any handle is. The others count only if every one
 * is a live tensor. */
static void search_list(struct finder *finder, uint64_t slot, uint64_t sp) {
  struct program *program = finder->census->program;
  struct arena *arena = program->request->arena;
  uint64_t start = memory_word(program, slot);
  uint64_t length = length_of_list(start, memory_word_or_zero(program, slot + sizeof slot));
  if (length < 2 || !regions_find(&finder->census->regions, start))
    return;
  for (uint64_t i = 0; i < length; i++)
    if (!census_find(finder->census, memory_word_or_zero(program, start + i * sizeof start)))
      return;
  for (uint64_t i = 1; i < length; i++) {
    struct reference *added = add_reference(finder, start + i * sizeof start, false);
    if (added)
      added->place = arena_format(arena, "%s[%" PRIu64 "]", place_of_slot(arena, slot, sp), i);
  }
}

static void search_slots(struct finder *finder, const struct frame *frame) {
  struct program *program = finder->census->program;
  uint64_t sp = frame_sp(program, frame);
  struct attempt attempt = attempt_begin(program->request); /* the stack may be cut off the core */
  for (uint64_t slot = frame->slots.start; slot < frame->slots.end; slot += sizeof slot) {
    uint64_t word = memory_word(program, slot);
    if (!request_ok(program->request))
      break;
    struct reference *added = add_reference(finder, word, false);
    if (added)
      added->place = place_of_slot(program->request->arena, slot, sp);
    search_list(finder, slot, sp);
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
    finder.first = &lists[level].first;
    finder.end = finder.first;
    search_registers(&finder, &frames->items[level]);
    search_slots(&finder, &frames->items[level]);
  }
  return lists;
}

/* ---- With no census */

struct handle_search {
  struct program *program;
  const struct regions *regions;
  const struct family *family;
  struct object_filter filter;
  unsigned char *bytes; /* room for what the filter looks at */
  struct address_map tried;
  struct tensor_identity next;
  struct array found;
};

static bool is_new_pointer(struct handle_search *search, uint64_t word, uint64_t purpose) {
  uint64_t tried = address_map_get(&search->tried, word);
  if (word % sizeof word != 0 || (tried & purpose) || !regions_find(search->regions, word))
    return false;
  address_map_put(&search->tried, word, tried | purpose);
  return true;
}

enum { AS_OBJECT = 1, AS_HOLDER = 2 };

static void try_object(struct handle_search *search, uint64_t word) {
  word = memory_untag(search->program, word);
  if (!is_new_pointer(search, word, AS_OBJECT))
    return;
  struct attempt attempt = attempt_begin(search->program->request);
  memory_read(search->program, word, search->bytes, search->filter.object_size);
  search->next.object = word;
  if (attempt_end(attempt, ERRORS_OF_ANY_KIND) &&
      search->filter.is_plausible(search->filter.context, search->bytes))
    array_append(&search->found, &search->next, 1);
}

static void try_word(struct handle_search *search, uint64_t word) {
  try_object(search, word);
  if (!is_new_pointer(search, word, AS_HOLDER))
    return;
  for (int i = 0; i < search->family->holder_words; i++)
    try_object(search, memory_word_or_zero(search->program, word + (uint64_t)i * sizeof word));
}

static void try_frame(struct handle_search *search, const struct frame *frame) {
  struct array all = frame_words(search->program, frame);
  const uint64_t *words = all.items;
  for (size_t i = 0; i < all.count; i++) {
    try_word(search, words[i]);
    uint64_t length = i + 1 < all.count ? length_of_list(words[i], words[i + 1]) : 0;
    for (uint64_t item = 1; item < length && regions_find(search->regions, words[i]); item++)
      try_object(search, memory_word_or_zero(search->program, words[i] + item * sizeof *words));
  }
}

struct array references_find_handles(struct program *program, const struct regions *regions,
                                     const struct frames *frames) {
  struct request *request = program->request;
  struct handle_search search = {.program = program,
                                 .regions = regions,
                                 .found =
                                     array_create(request->arena, sizeof(struct tensor_identity))};
  for (uint8_t family = 0; FAMILIES[family]; family++) {
    const char *why_absent;
    search.family = FAMILIES[family];
    if (!search.family->recognise ||
        !search.family->recognise(program, &search.filter, &why_absent))
      continue;
    search.next.family = family;
    search.bytes = arena_alloc(request->arena, search.filter.object_size, 1);
    search.tried = address_map_create(request->arena);
    for (int level = 0; level < frames->count; level++)
      if (request_keep_going(request, "reading the stack", (double)level / frames->count))
        try_frame(&search, &frames->items[level]);
  }
  return search.found;
}
