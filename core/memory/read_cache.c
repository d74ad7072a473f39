#include "memory/read_cache.h"

enum {
  BLOCK_BYTES = 32 << 10,
  BLOCK_COUNT = 16,
  WATCHED_COUNT = 61,     /* a prime, since the places of heaps differ by powers of two */
  MISSES_FOR_A_BLOCK = 4, /* which takes about as long to read as so many lines */
  LINES_OF_A_STREAM = 16,
  MISSES_BEFORE_BLOCKS = 256, /* a smaller request is spared their memory */
};

struct place {
  const struct space *space;
  uint64_t start;
};

struct cache_blocks {
  struct {
    struct place place;
    int misses;
  } watched[WATCHED_COUNT];
  struct cache_block {
    struct place place;
    size_t size; /* of its start that could be read */
    size_t last_use, lines_used;
  } blocks[BLOCK_COUNT];
  char bytes[BLOCK_COUNT][BLOCK_BYTES];
};

static bool is_same(struct place left, struct place right) {
  return left.space == right.space && left.start == right.start;
}

/* It is if its lines keep missing, or if it adjoins a block that has been gone through. */
static bool is_worth_a_block(struct cache_blocks *all, struct place place) {
  for (const struct cache_block *block = all->blocks; block < all->blocks + BLOCK_COUNT; block++)
    if (block->place.space == place.space && block->lines_used >= LINES_OF_A_STREAM &&
        (block->place.start + BLOCK_BYTES == place.start ||
         block->place.start - BLOCK_BYTES == place.start))
      return true;
  size_t slot = place.start / BLOCK_BYTES % WATCHED_COUNT;
  if (!is_same(all->watched[slot].place, place)) {
    all->watched[slot].place = place;
    all->watched[slot].misses = 0;
  }
  return ++all->watched[slot].misses % MISSES_FOR_A_BLOCK == 0;
}

static size_t line_number_of(uint64_t address) {
  return address / CACHE_LINE_BYTES % CACHE_LINE_COUNT;
}

static void drop_lines_of(struct read_cache *cache, struct place block) {
  for (uint64_t into = 0; into < BLOCK_BYTES; into += CACHE_LINE_BYTES) {
    struct cache_line *line = &cache->lines[line_number_of(block.start + into)];
    if (line->start == block.start + into)
      line->space = NULL;
  }
}

/* Returns the line's bytes within a block, or null if no block has them. */
static const char *find_in_blocks(struct request *request, struct cache_source source,
                                  uint64_t start) {
  struct read_cache *cache = request->read_cache;
  if (!cache->blocks)
    cache->blocks = ARENA_NEW(&request->results, struct cache_blocks, 1);
  struct cache_block *blocks = cache->blocks->blocks;
  uint64_t into = start % BLOCK_BYTES;
  struct place place = {.space = source.space, .start = start - into};
  size_t slot = 0;
  size_t oldest = 0;
  for (; slot < BLOCK_COUNT && !is_same(blocks[slot].place, place); slot++)
    if (blocks[slot].last_use < blocks[oldest].last_use)
      oldest = slot;
  if (slot == BLOCK_COUNT) {
    if (!is_worth_a_block(cache->blocks, place))
      return NULL;
    slot = oldest;
    drop_lines_of(cache, blocks[slot].place);
    blocks[slot].place = place;
    blocks[slot].lines_used = 0;
    blocks[slot].size =
        source.read(source.space, request, place.start, cache->blocks->bytes[slot], BLOCK_BYTES);
  }
  blocks[slot].last_use = cache->misses;
  blocks[slot].lines_used++;
  return into + CACHE_LINE_BYTES <= blocks[slot].size ? cache->blocks->bytes[slot] + into : NULL;
}

const struct cache_line *read_cache_fill(struct request *request, struct cache_source source,
                                         uint64_t address) {
  if (!request->read_cache)
    request->read_cache = ARENA_NEW(&request->results, struct read_cache, 1);
  struct read_cache *cache = request->read_cache;
  uint64_t start = address - address % CACHE_LINE_BYTES;
  struct cache_line *line = &cache->lines[line_number_of(start)];
  char *room = cache->rooms[line_number_of(start)];
  bool uses_blocks = ++cache->misses > MISSES_BEFORE_BLOCKS && source.is_direct;
  line->bytes = uses_blocks ? find_in_blocks(request, source, start) : NULL;
  if (!line->bytes &&
      source.read(source.space, request, start, room, CACHE_LINE_BYTES) == CACHE_LINE_BYTES)
    line->bytes = room;
  /* A debugger may have failed for some other reason than that there is no such memory. */
  line->space = line->bytes || source.is_direct ? source.space : NULL;
  line->start = start;
  return line;
}

void read_cache_empty(struct request *request) {
  struct read_cache *cache = request->read_cache;
  for (int i = 0; cache && i < CACHE_LINE_COUNT; i++)
    cache->lines[i].space = NULL;
  for (int i = 0; cache && cache->blocks && i < BLOCK_COUNT; i++)
    cache->blocks->blocks[i].place.space = NULL;
}
