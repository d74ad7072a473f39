#include "search/sweep.h"

#include "base/numbers.h"
#include "base/workers.h"

#include <stdlib.h>
#include <string.h>

enum {
  BLOCK_BYTES = PAGES_AT_ONCE * SMALLEST_PAGE_BYTES,
  ALIGNMENT = 16,           /* of any object of 16 bytes or more, under every allocator */
  LOWEST_ADDRESS = 1 << 16, /* Linux maps nothing below this */
};

/* What one worker has of its own. */
struct share {
  unsigned char *buffer;
  struct arena arena;
  struct array found;
  uint64_t unread_bytes;
};

struct sweep {
  struct space *memory;
  const struct regions *regions;
  const struct object_filter *filter;
  uint64_t impossible_bits; /* no aligned pointer has any of them */
  int64_t *first_blocks;    /* the number of each region's first block */
  struct share *shares;
};

/* Searches at most one block. */
static void search_run(struct request *request, const struct sweep *sweep, struct share *share,
                       uint64_t start, size_t size) {
  const struct object_filter *filter = sweep->filter;
  const uint64_t impossible_bits = sweep->impossible_bits;
  unsigned char *bytes = share->buffer;
  size_t count = space_read_some(sweep->memory, request, start, bytes, size);
  share->unread_bytes += size - count;
  for (size_t at = 0; at + ALIGNMENT <= count; at += ALIGNMENT) {
    uint64_t vtable;
    memcpy(&vtable, bytes + at, sizeof vtable);
    if ((vtable & impossible_bits) || vtable < LOWEST_ADDRESS)
      continue;
    if (at + filter->object_size > count) { /* the object reaches past what was read */
      size_t lacking = at + filter->object_size - count;
      if (space_read_some(sweep->memory, request, start + count, bytes + count, lacking) < lacking)
        return;
    }
    if (filter->is_plausible(filter->context, bytes + at))
      array_append(&share->found, &(uint64_t){start + at}, 1);
  }
}

static size_t region_of_block(const struct sweep *sweep, int64_t block) {
  size_t low = 0;
  size_t high = sweep->regions->count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (sweep->first_blocks[middle] <= block)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static void search_block(struct request *request, void *context, int worker, int64_t block) {
  const struct sweep *sweep = context;
  struct share *share = &sweep->shares[worker];
  share->arena.out_of_memory = request->results.out_of_memory; /* it must jump within this thread */
  size_t region = region_of_block(sweep, block);
  const struct address_range *range = &sweep->regions->items[region];
  uint64_t start = range->start + (uint64_t)(block - sweep->first_blocks[region]) * BLOCK_BYTES;
  uint64_t size = MIN(range->end - start, BLOCK_BYTES);
  uint64_t written = space_written_pages(sweep->memory, start);

  uint64_t page = 0;
  while (page * SMALLEST_PAGE_BYTES < size) {
    uint64_t unwritten = page; /* the first such page from here on */
    while (unwritten < PAGES_AT_ONCE && (written >> unwritten & 1))
      unwritten++;
    uint64_t run_start = page * SMALLEST_PAGE_BYTES;
    uint64_t run_end = MIN(unwritten * SMALLEST_PAGE_BYTES, size);
    if (run_end > run_start)
      search_run(request, sweep, share, start + run_start, run_end - run_start);
    page = unwritten + 1;
  }
}

/* Fills in `first_blocks`, and returns how many blocks there are. */
static int64_t number_blocks(struct sweep *sweep) {
  int64_t total = 0;
  for (size_t i = 0; i < sweep->regions->count; i++) {
    uint64_t size = sweep->regions->items[i].end - sweep->regions->items[i].start;
    sweep->first_blocks[i] = total;
    total += (int64_t)((size + BLOCK_BYTES - 1) / BLOCK_BYTES);
  }
  return total;
}

static void clear_arena(void *arena) {
  arena_clear(arena);
}

/* A share's arena grows on its worker's thread, so it cannot be the request's. */
static struct share *create_shares(struct request *request, int count, size_t object_size) {
  struct share *shares = ARENA_NEW(&request->results, struct share, (size_t)count);
  for (struct share *share = shares; share < shares + count; share++) {
    share->arena.out_of_memory = request->results.out_of_memory;
    request_on_end(request, clear_arena, &share->arena);
    share->buffer = arena_alloc(&share->arena, BLOCK_BYTES + object_size, 1);
    share->found = array_create(&share->arena, sizeof(uint64_t));
  }
  return shares;
}

static struct candidates collect_shares(struct arena *arena, struct share *shares, int count) {
  struct array found = array_create(arena, sizeof(uint64_t));
  uint64_t unread_bytes = 0;
  for (struct share *share = shares; share < shares + count; share++) {
    array_append(&found, share->found.items, share->found.count);
    unread_bytes += share->unread_bytes;
    arena_clear(&share->arena);
  }
  qsort(found.items, found.count, found.item_size, compare_words);
  return (struct candidates){
      .addresses = found.items, .count = found.count, .unread_bytes = unread_bytes};
}

struct candidates sweep_run(struct program *program, const struct regions *regions,
                            const struct object_filter *filter, int threads) {
  struct request *request = program->request;
  uint64_t possible_bits =
      low_bits(UINT64_MAX, program->architecture->address_bits) & ~(sizeof(uint64_t) - 1);
  struct sweep sweep = {.memory = program->memory,
                        .regions = regions,
                        .filter = filter,
                        .impossible_bits = ~possible_bits,
                        .first_blocks = ARENA_NEW(request->arena, int64_t, regions->count)};
  struct job job = {.work = "looking for tensors",
                    .total = number_blocks(&sweep),
                    .run = search_block,
                    .context = &sweep};
  int count = program->memory->is_direct ? workers_count(threads, job.total) : 1;
  sweep.shares = create_shares(request, count, filter->object_size);
  workers_run(request, &job, count, 0, job.total);
  return collect_shares(request->arena, sweep.shares, count);
}
