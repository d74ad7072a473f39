/* Each read is a system call or a round trip to the debugger, so neighbouring fields share one. A
 * request keeps the lines that it has read lately. Where it goes through very many objects, it also
 * keeps a few larger blocks, which lines then point into. */
#pragma once

#include "memory/space.h"

enum { CACHE_LINE_COUNT = 256 };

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

/* For read_cache_find. Returns the line that has `address`, once it has been filled. */
const struct cache_line *read_cache_fill(struct space *space, struct request *request,
                                         uint64_t address);

/* Returns the byte at `address` and the rest of its line, or null if the space lacks any of the
 * line. They are valid until the next read. */
static inline const char *read_cache_find(struct space *space, struct request *request,
                                          uint64_t address) {
  uint64_t into = address % CACHE_LINE_BYTES;
  const struct cache_line *line =
      request->read_cache
          ? &request->read_cache->lines[address / CACHE_LINE_BYTES % CACHE_LINE_COUNT]
          : NULL;
  if (!line || line->space != space || line->start != address - into)
    line = read_cache_fill(space, request, address);
  return line->bytes ? line->bytes + into : NULL;
}

/* Forgets all that has been read. */
void read_cache_empty(struct request *request);
