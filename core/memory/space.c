#include "memory/space.h"

#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Each read is a system call or a round trip to the debugger, so neighbouring fields share one. */
struct cache_line {
  const struct space *space; /* null while the line is empty */
  uint64_t start;
  char bytes[CACHE_LINE_BYTES];
};

enum { CACHE_LINE_COUNT = 256 };

struct read_cache {
  struct cache_line lines[CACHE_LINE_COUNT];
};

/* The byte at `address` and the rest of its line, or null if the space lacks any of the line. */
static const char *find_in_cache(struct space *space, struct request *request, uint64_t address) {
  if (!request->read_cache)
    request->read_cache = ARENA_NEW(&request->results, struct read_cache, 1);
  uint64_t start = address - address % CACHE_LINE_BYTES;
  struct cache_line *line =
      &request->read_cache->lines[start / CACHE_LINE_BYTES % CACHE_LINE_COUNT];
  if (line->space != space || line->start != start) {
    size_t count = space->operations->read(space, request, start, line->bytes, sizeof line->bytes);
    line->space = count == sizeof line->bytes ? space : NULL;
    line->start = start;
  }
  return line->space ? line->bytes + (address - start) : NULL;
}

static void empty_cache(struct request *request) {
  for (int i = 0; request->read_cache && i < CACHE_LINE_COUNT; i++)
    request->read_cache->lines[i].space = NULL;
}

static bool read_all(struct space *space, struct request *request, enum read_purpose purpose,
                     uint64_t address, void *buffer, size_t size) {
  const struct space_operations *operations = space->operations;
  bool is_within_line = address % CACHE_LINE_BYTES + size <= CACHE_LINE_BYTES;
  if (space->is_program_memory && is_within_line) {
    const char *cached = find_in_cache(space, request, address);
    if (cached) {
      memcpy(buffer, cached, size);
      return true;
    }
  } else if (operations->read(space, request, address, buffer, size) == size) {
    return true;
  }
  return operations->recover && request_ok(request) &&
         operations->recover(space, request, purpose, address, buffer, size);
}

bool space_read(struct space *space, struct request *request, enum read_purpose purpose,
                uint64_t address, void *buffer, size_t size) {
  if (request_ok(request) &&
      (size == 0 || read_all(space, request, purpose, address, buffer, size)))
    return true;
  memset(buffer, 0, size);
  if (!request_ok(request))
    return false;
  if (!space->is_program_memory)
    return request_fail(request, ERROR_UNMAPPED,
                        "cannot read %zu bytes at offset %" PRId64 " of %s", size, (int64_t)address,
                        space->name);
  return request_fail(request, ERROR_UNMAPPED, "cannot read 0x%" PRIx64, address);
}

uint64_t space_read_unsigned(struct space *space, struct request *request, uint64_t address,
                             size_t size) {
  uint64_t value = 0;
  space_read(space, request, READ_OBJECT, address, &value, MIN(size, sizeof value));
  return value;
}

const char *space_read_string(struct space *space, struct request *request, uint64_t address,
                              size_t limit) {
  char *bytes = arena_alloc(request->arena, limit + 1, 1);
  size_t done = 0;
  while (done < limit) {
    /* Never into the next page, which may not exist. */
    size_t count = MIN(limit - done, CACHE_LINE_BYTES - (address + done) % CACHE_LINE_BYTES);
    if (!space_read(space, request, READ_CONSTANT, address + done, bytes + done, count))
      return "";
    if (memchr(bytes + done, '\0', count))
      return string_printable(request->arena, bytes);
    done += count;
  }
  return arena_format(request->arena, "%s...", string_printable(request->arena, bytes));
}

size_t space_read_some(struct space *space, struct request *request, uint64_t address, void *buffer,
                       size_t size) {
  return request_ok(request) ? space->operations->read(space, request, address, buffer, size) : 0;
}

bool space_require_writable(const struct space *space, struct request *request) {
  if (space->why_read_only)
    return request_refuse(request, "%s", space->why_read_only);
  return request_ok(request);
}

bool space_write(struct space *space, struct request *request, uint64_t address, const void *bytes,
                 size_t size) {
  if (!space_require_writable(space, request))
    return false;
  empty_cache(request);
  if (!space->operations->write(space, request, address, bytes, size))
    return request_refuse(request, "the memory at 0x%" PRIx64 " cannot be written", address);
  return true;
}

bool space_is_host_memory(struct space *space, struct request *request, uint64_t address) {
  if (!request_ok(request))
    return false;
  if (!space->operations->is_host_memory)
    return true;
  return space->operations->is_host_memory(space, request, address);
}

struct regions space_list_regions(struct space *space, struct request *request) {
  if (request_ok(request) && space->operations->list_regions)
    return space->operations->list_regions(space, request);
  error_set(&request->error, ERROR_REFUSED, "%s cannot be searched", space->name);
  return (struct regions){0};
}

uint64_t space_written_pages(struct space *space, uint64_t address) {
  if (!space->operations->written_pages)
    return UINT64_MAX;
  return space->operations->written_pages(space, address);
}

const char *space_find_doubt(struct space *space, struct request *request,
                             struct address_range range) {
  if (!space_may_have_doubts(space) || range.start >= range.end)
    return NULL;
  return space->operations->find_doubt(space, request, range);
}
