#include "target/sweep.h"

#include "base/numbers.h"
#include "base/text.h"
#include "target/core_file.h"
#include "target/memory.h"
#include "target/workers.h"

#include <stdlib.h>
#include <string.h>

/* Every allocator aligns an object of 16 bytes or more to 16. */
enum { BLOCK_BYTES = PAGES_AT_ONCE * PAGE_BYTES, ALIGNMENT = 16, LOWEST_ADDRESS = 1 << 16 };

struct share {
  unsigned char *buffer;
  struct arena arena;
  struct text found;
  uint64_t missing_bytes;
};

struct pass {
  const struct regions *regions;
  const struct sweep *sweep;
  int64_t *first_blocks; /* of each region */
  struct share *shares;  /* of each worker */
};

static bool could_be_vtable(uint64_t word) {
  const uint64_t impossible_bits = ~((UINT64_C(1) << 47) - sizeof word);
  return !(word & impossible_bits) && word >= LOWEST_ADDRESS;
}

static void search(struct target *target, const struct sweep *sweep, struct share *share,
                   uint64_t start, size_t size) {
  size_t count = memory_read_some(target, start, share->buffer, size);
  const unsigned char *bytes = share->buffer;
  share->missing_bytes += size - count;
  for (size_t at = 0; at + ALIGNMENT <= count; at += ALIGNMENT) {
    uint64_t word;
    memcpy(&word, bytes + at, sizeof word);
    if (!could_be_vtable(word))
      continue;
    /* An object may reach past what was read. */
    if (at + sweep->object_size > count) {
      size_t more = memory_read_some(target, start + count, share->buffer + count,
                                     at + sweep->object_size - count);
      if (count + more < at + sweep->object_size)
        return;
    }
    if (sweep->is_plausible(sweep->context, bytes + at))
      text_add_span(&share->found, (const char *)&(uint64_t){start + at}, sizeof start);
  }
}

static size_t region_of_block(const struct pass *pass, int64_t block) {
  size_t low = 0, high = pass->regions->count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(pass->first_blocks[middle] <= block ? &low : &high) = middle;
  }
  return low;
}

static void sweep_block(struct target *target, void *context, int worker, int64_t block) {
  struct pass *pass = context;
  struct share *share = &pass->shares[worker];
  size_t region = region_of_block(pass, block);
  const struct address_range *range = &pass->regions->items[region];
  uint64_t start = range->start + (uint64_t)(block - pass->first_blocks[region]) * BLOCK_BYTES;
  uint64_t size = MIN(range->end - start, BLOCK_BYTES),
           written = memory_written_pages(target, start);
  share->arena.out_of_memory = target->arena.out_of_memory;
  for (uint64_t page = 0, end = 0; page * PAGE_BYTES < size; page = ++end) {
    while (end < PAGES_AT_ONCE && written >> end & 1)
      end++;
    if (end > page)
      search(target, pass->sweep, share, start + page * PAGE_BYTES,
             MIN(end * PAGE_BYTES, size) - page * PAGE_BYTES);
  }
}

/* How much of a region is worth reading: a core's headers may promise far more than it holds. */
static uint64_t bytes_held(const struct target *target, const struct address_range *range) {
  const struct core_segment *segment =
      target->core ? core_file_segment(target->core, range->start) : NULL;
  uint64_t held = !target->core ? UINT64_MAX
                  : segment     ? target->core->size - MIN(segment->offset, target->core->size)
                                : 0;
  return MIN(range->end - range->start, held);
}

struct candidates sweep_run(struct target *target, const struct regions *all,
                            const struct sweep *sweep) {
  struct arena *arena = &target->arena;
  struct candidates result = {0};
  struct regions held = {ARENA_NEW(arena, struct address_range, all->count), all->count};
  struct pass pass = {&held, sweep, .first_blocks = ARENA_NEW(arena, int64_t, held.count)};
  struct job job = {"looking for tensors", 0, sweep_block, &pass};
  for (size_t i = 0; i < held.count; i++) {
    uint64_t size = bytes_held(target, &all->items[i]);
    held.items[i] = (struct address_range){all->items[i].start, all->items[i].start + size};
    result.missing_bytes += all->items[i].end - held.items[i].end;
    pass.first_blocks[i] = job.total;
    job.total += (int64_t)((size + BLOCK_BYTES - 1) / BLOCK_BYTES);
  }
  int count = workers_count(target, sweep->threads, job.total);
  pass.shares = ARENA_NEW(arena, struct share, (size_t)count);
  for (struct share *share = pass.shares; share < pass.shares + count; share++) {
    share->buffer = arena_alloc(arena, BLOCK_BYTES + sweep->object_size, 1);
    share->arena.out_of_memory = arena->out_of_memory;
    share->found = text_create(&share->arena);
  }
  workers_run(target, &job, count, 0, target_ok(target) ? job.total : 0);

  struct text found = text_create(arena);
  for (struct share *share = pass.shares; share < pass.shares + count; share++) {
    text_add_span(&found, share->found.data, share->found.length);
    result.missing_bytes += share->missing_bytes;
    arena_clear(&share->arena);
  }
  result.addresses = (uint64_t *)found.data;
  result.count = found.length / sizeof *result.addresses;
  qsort(result.addresses, result.count, sizeof *result.addresses, compare_words);
  return result;
}
