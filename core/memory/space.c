#include "memory/space.h"

#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* The byte at `address` and the rest of its line, or null if the space lacks any of the line. */
static inline const char *find_in_cache(struct space *space, struct request *request,
                                        uint64_t address) {
  const struct cache_line *line = read_cache_find(request, space, address);
  if (!line) {
    struct cache_source source = {
        .space = space, .read = space->operations->read, .is_direct = space->is_direct};
    line = read_cache_fill(request, source, address);
  }
  return line->bytes ? line->bytes + address % CACHE_LINE_BYTES : NULL;
}

/* For at most a line's worth, which may lie in two. */
static bool read_through_cache(struct space *space, struct request *request, uint64_t address,
                               char *buffer, size_t size) {
  while (size > 0) {
    const char *cached = find_in_cache(space, request, address);
    if (!cached)
      return false;
    size_t count = MIN(size, CACHE_LINE_BYTES - address % CACHE_LINE_BYTES);
    memcpy(buffer, cached, count);
    address += count;
    buffer += count;
    size -= count;
  }
  return true;
}

static bool read_all(struct space *space, struct request *request, enum read_purpose purpose,
                     uint64_t address, void *buffer, size_t size) {
  const struct space_operations *operations = space->operations;
  bool is_within_line = address % CACHE_LINE_BYTES + size <= CACHE_LINE_BYTES;
  bool is_small_object = purpose == READ_OBJECT && space->is_direct && size <= CACHE_LINE_BYTES;
  if (space->is_program_memory && (is_within_line || is_small_object)) {
    if (read_through_cache(space, request, address, buffer, size))
      return true;
  } else if (operations->read(space, request, address, buffer, size) == size) {
    return true;
  }
  return operations->recover && request_ok(request) &&
         operations->recover(space, request, purpose, address, buffer, size);
}

bool space_read(struct space *space, struct request *request, enum read_purpose purpose,
                uint64_t address, void *buffer, size_t size) {
  address = space_untag(space, address);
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
  address = space_untag(space, address);
  /* This is most of all reading, so the usual case is spared the calls. */
  if (space->is_program_memory && request_ok(request) && size > 0 &&
      address % CACHE_LINE_BYTES + sizeof value <= CACHE_LINE_BYTES) {
    const char *cached = find_in_cache(space, request, address);
    if (cached) {
      memcpy(&value, cached, sizeof value);
      return low_bits(value, CHAR_BIT * (unsigned)MIN(size, sizeof value));
    }
  }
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
  if (!request_ok(request))
    return 0;
  return space->operations->read(space, request, space_untag(space, address), buffer, size);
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
  read_cache_empty(request);
  address = space_untag(space, address);
  if (!space->operations->write(space, request, address, bytes, size))
    return request_refuse(request, "the memory at 0x%" PRIx64 " cannot be written", address);
  return true;
}

bool space_is_host_memory(struct space *space, struct request *request, uint64_t address) {
  if (!request_ok(request))
    return false;
  if (!space->operations->is_host_memory)
    return true;
  return space->operations->is_host_memory(space, request, space_untag(space, address));
}

struct regions space_list_regions(struct space *space, struct request *request) {
  if (request_ok(request) && space->operations->list_regions) {
    struct regions regions = space->operations->list_regions(space, request);
    regions.tag_bits = space->tag_bits;
    return regions;
  }
  error_set(&request->error, ERROR_REFUSED, "%s cannot be searched", space->name);
  return (struct regions){0};
}

struct address_range space_next_written(struct space *space, struct request *request,
                                        struct address_range range, uint64_t most_bytes) {
  if (space->operations->next_written)
    range = space->operations->next_written(space, request, range, most_bytes);
  range.end = range.start + MIN(range.end - range.start, most_bytes);
  return range;
}

const char *space_find_doubt(struct space *space, struct request *request,
                             struct address_range range) {
  if (!space_may_have_doubts(space) || range.start >= range.end)
    return NULL;
  uint64_t start = space_untag(space, range.start);
  return space->operations->find_doubt(
      space, request, (struct address_range){start, start + (range.end - range.start)});
}
