#include "adapters/torch/references.h"

#include "adapters/torch/impl.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

struct finder {
  struct target *target;
  const struct census *census;
  struct census_entry *by_start; /* copies of those that hold memory */
  size_t holder_count;
  struct reference **end;    /* of the current frame's list */
  struct reference **latest; /* for each entry of the census, in that frame */
};

/* Of those that share a storage, the last has the best claim to it. */
static int by_start(const void *left, const void *right) {
  const struct census_entry *a = left, *b = right;
  return a->start != b->start ? COMPARE(a->start, b->start) : census_compare_claims(b, a);
}

static const struct census_entry *holder_of(const struct finder *finder, uint64_t pointer) {
  size_t low = 0, high = finder->holder_count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(finder->by_start[middle].start <= pointer ? &low : &high) = middle;
  }
  const struct census_entry *found = &finder->by_start[low];
  return high && pointer - found->start < found->bytes ? census_find(finder->census, found->address)
                                                       : NULL;
}

static const struct census_entry *tensor_at(const struct finder *finder, uint64_t word) {
  struct target *target = finder->target;
  const struct census_entry *entry = census_find(finder->census, word);
  if (entry || word % sizeof word != 0 || !regions_find(&finder->census->regions, word))
    return entry;
  /* An at::Tensor, or a Python tensor. */
  for (uint64_t i = 0; i < PYTHON_TENSOR_WORDS && !entry; i++) {
    entry = census_find(finder->census, memory_word(target, word + i * sizeof word));
    entry =
        entry && (i == 0 || torch_is_python_object_of(target, entry->address, word)) ? entry : NULL;
  }
  error_clear(&target->error);
  return entry;
}

/* Returns the reference for the caller to place, or null if the word adds nothing. */
static struct reference *consider(struct finder *finder, uint64_t word) {
  const struct census_entry *tensor = tensor_at(finder, word),
                            *entry = tensor ? tensor : holder_of(finder, word);
  if (!entry)
    return NULL;
  struct reference **known = &finder->latest[entry - finder->census->entries];
  if (*known)
    return NULL;
  *known = *finder->end = ARENA_NEW(&finder->target->arena, struct reference, 1);
  **known = (struct reference){.entry = entry, .is_to_data = !tensor};
  finder->end = &(*known)->next;
  return *known;
}

static void search_frame(struct finder *finder, const struct frame *frame) {
  struct target *target = finder->target;
  struct reference *found;
  for (int i = 0; i < RIP; i++)
    if (i != RSP && frame->registers.known >> i & 1 &&
        (found = consider(finder, frame->registers.values[i])))
      found->place = REGISTER_NAMES[i];
  for (uint64_t word, slot = frame->slots.start;
       slot < frame->slots.end && memory_read(target, slot, &word, sizeof word);
       slot += sizeof word) {
    int64_t offset = (int64_t)(slot - frame->registers.values[RSP]);
    if ((found = consider(finder, word)))
      found->place =
          arena_format(&target->arena, "sp%c0x%llx", offset < 0 ? '-' : '+', llabs(offset));
  }
  error_clear(&target->error); /* the stack may be cut off the core */
}

struct reference **references_find(struct target *target, const struct census *census,
                                   const struct frames *frames) {
  struct arena *arena = &target->arena;
  struct reference **lists = arena_alloc(arena, (size_t)frames->count, sizeof(void *));
  struct finder finder = {target, census, ARENA_NEW(arena, struct census_entry, census->count),
                          .latest = arena_alloc(arena, census->count, sizeof(void *))};
  for (size_t i = 0; i < census->count; i++)
    if (census->entries[i].bytes)
      finder.by_start[finder.holder_count++] = census->entries[i];
  qsort(finder.by_start, finder.holder_count, sizeof *finder.by_start, by_start);
  for (int level = 0; level < frames->count &&
                      target_keep_going(target, "reading the stack", (double)level / frames->count);
       level++) {
    finder.end = &lists[level];
    search_frame(&finder, &frames->items[level]);
    for (const struct reference *each = lists[level]; each; each = each->next)
      finder.latest[each->entry - census->entries] = NULL;
  }
  return lists;
}
