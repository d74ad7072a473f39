/* Each read is a system call or a round trip to the debugger, so neighbouring fields share one. A
 * request keeps the lines that it has read lately. Where it goes through very many objects, it also
 * keeps a few larger blocks, which lines then point into. */
#pragma once

#include "base/request.h"

enum { CACHE_LINE_BYTES = 1024, CACHE_LINE_COUNT = 256 };

struct space;

/* The cache reads a space through this, which has what memory/space.h describes. */
struct cache_source {
  struct space *space;
  size_t (*read)(struct space *space, struct request *request, uint64_t address, void *buffer,
                 size_t size);
  bool is_direct;
};

struct cache_line {
  const struct space *space; /* null while the line is empty */
  uint64_t start;
  const char *bytes; /* in its own room or in a block; null if the space lacks it */
};

struct read_cache {
  struct cache_line lines[CACHE_LINE_COUNT];
  struct cache_blocks *blocks;
  size_t misses;
  char rooms[CACHE_LINE_COUNT][CACHE_LINE_BYTES];
};

/* Returns the line that has `address`, or null if it is yet to be read. */
static inline const struct cache_line *
read_cache_find(const struct request *request, const struct space *space, uint64_t address) {
  if (!request->read_cache)
    return NULL;
  const struct cache_line *line =
      &request->read_cache->lines[address / CACHE_LINE_BYTES % CACHE_LINE_COUNT];
  return line->space == space && line->start == address - address % CACHE_LINE_BYTES ? line : NULL;
}

/* Reads that line, and returns it. Any line is valid only until the next is read. */
const struct cache_line *read_cache_fill(struct request *request, struct cache_source source,
                                         uint64_t address);

/* Forgets all that has been read. */
void read_cache_empty(struct request *request);
