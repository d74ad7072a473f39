#include "analysis/hits.h"

#include "base/numbers.h"

/* A group with no hit is passed over by counting. */
enum { GROUP = 128 };

int64_t hits_each(const struct chunk *chunk, const struct key_space *keys,
                  const struct key_set *set, int64_t limit, hit_receiver *receive, void *context) {
  const char *bytes = chunk->bytes[0];
  int64_t size = keys->dtype->size;
  struct lines lines;
  struct line line;
  chunk_lines(chunk, &lines);
  while (lines_next(&lines, &line)) {
    for (int64_t first = 0; first < line_count_before(&line, limit); first += GROUP) {
      int64_t end = MIN(first + GROUP, line_count_before(&line, limit));
      size_t left =
          keys_count(keys, set, bytes + (line.offset + first) * size, (size_t)(end - first));
      for (int64_t i = first; left > 0 && line.position + i * line.step < limit; i++) {
        if (!keys_contain(keys, set, keys_encode(keys, bytes + (line.offset + i) * size)))
          continue;
        limit = receive(context, (size_t)(line.offset + i), line.position + i * line.step);
        left--;
      }
    }
  }
  return limit;
}

static int64_t take_as_limit(void *context, size_t element, int64_t position) {
  (void)context;
  (void)element;
  return position;
}

int64_t hits_first(const struct chunk *chunk, const struct key_space *keys,
                   const struct key_set *set, int64_t limit) {
  return hits_each(chunk, keys, set, limit, take_as_limit, NULL);
}
