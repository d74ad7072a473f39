#include "target/memory.h"

#include "base/cleanup.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"
#include "target/core_file.h"
#include "target/host.h"
#include "target/modules.h"
#include "target/process.h"

#include <inttypes.h>
#include <string.h>

/* No user program has addresses here. */
#define LOAN_BASE UINT64_C(0xfff0000000000000)

struct loan {
  struct loan *older;
  uint64_t address, size;
  const char *bytes; /* or else */
  int file;
};

uint64_t memory_lend(struct target *target, const void *bytes, size_t size) {
  struct loan *loan = ARENA_NEW(&target->arena, struct loan, 1), *older = target->loans;
  uint64_t address = older ? ((older->address + older->size) | 0xfff) + 1 : LOAN_BASE;
  *loan = (struct loan){older, address, size, bytes, -1};
  target->loans = loan;
  return address;
}

uint64_t memory_lend_file(struct target *target, int file, uint64_t size) {
  uint64_t address = memory_lend(target, NULL, size);
  target->loans->file = file;
  return address;
}

void memory_end_loans(struct target *target) {
  for (; target->loans; target->loans = target->loans->older)
    close_if_open(&target->loans->file);
}

bool memory_is_lent(uint64_t address) {
  return address >= LOAN_BASE;
}

static bool read_loan(const struct target *target, uint64_t address, void *buffer, size_t size) {
  for (const struct loan *loan = target->loans; loan; loan = loan->older) {
    uint64_t into = address - loan->address;
    if (into >= loan->size || size > loan->size - into)
      continue;
    if (!loan->bytes)
      return pread(loan->file, buffer, size, (off_t)into) == (ssize_t)size;
    memcpy(buffer, loan->bytes + into, size);
    return true;
  }
  return false;
}

static bool read_held(struct target *target, uint64_t address, void *buffer, size_t size) {
  struct tl_call call;
  if (target->core)
    return core_file_read(target->core, address, buffer, size) == size;
  if (target->direct)
    return process_read(target->identity.pid, address, buffer, size);
  return HOST_CALL(target, &call, read_memory, address, buffer, size);
}

/* Each read is a system call or a round trip, so the fields of an object share one. */
static bool read_cached(struct target *target, uint64_t address, void *buffer, size_t size) {
  uint64_t into = address % CACHE_LINE_BYTES, start = address - into;
  if (into + size > CACHE_LINE_BYTES)
    return read_held(target, address, buffer, size);

  struct cache_line *line = &target->cache[start / CACHE_LINE_BYTES % CACHE_LINE_COUNT];
  if (!line->filled || line->address != start) {
    line->address = start;
    line->filled = read_held(target, start, line->bytes, sizeof line->bytes);
  }
  memcpy(buffer, line->bytes + into, size);
  return line->filled;
}

enum purpose { FOR_OBJECT, FOR_DATA, FOR_CONSTANT };

/* Returns how much of the start of the range came from the file that was mapped there. */
static size_t read_mapped_file(struct target *target, enum purpose purpose, uint64_t address,
                               void *buffer, size_t size) {
  const struct core_mapping *mapping = core_file_mapping(target->core, address);
  const struct core_segment *segment = core_file_segment(target->core, address);
  if (!mapping || purpose == FOR_OBJECT || (segment && !segment->readable))
    return 0;
  /* What was dumped and then cut off may have differed from the file. */
  bool was_dumped = segment && address - segment->address < segment->dumped;
  if (purpose == FOR_DATA && (!target->from_disk || was_dumped))
    return 0;
  const char *path = purpose == FOR_DATA
                         ? modules_under_sysroot(target, &target->arena, mapping->path)
                         : modules_file_of(target, mapping);
  if (!path)
    return 0;
  AUTO_CLOSE int file = files_open_regular(path);
  uint64_t into = address - mapping->address;
  ssize_t count =
      pread(file, buffer, MIN(size, mapping->size - into), (off_t)(mapping->offset + into));
  /* The gap between a library's segments can reach past the end of its file. */
  if (count == 0 && purpose == FOR_CONSTANT && !segment)
    return target_fail(target, ERROR_UNMAPPED, "0x%" PRIx64 " is not mapped", address);
  if (count <= 0) {
    error_set(&target->error, ERROR_NOT_IN_CORE, "mapped from %s, which cannot be read now",
              string_printable(&target->arena, path));
    return 0;
  }
  if (purpose == FOR_DATA)
    target->file_from_disk = path;
  return (size_t)count;
}

/* Takes what the core does hold, and finds the rest elsewhere or says why not. */
static bool read_core(struct target *target, enum purpose purpose, uint64_t address, char *buffer,
                      size_t size) {
  for (size_t done = 0, count; done < size; done += count) {
    count = core_file_read(target->core, address + done, buffer + done, size - done);
    if (count == 0)
      count = read_mapped_file(target, purpose, address + done, buffer + done, size - done);
    if (count == 0 && purpose == FOR_DATA && !core_file_segment(target->core, address + done) &&
        !core_file_mapping(target->core,
                           address + done)) /* gcore keeps no trace of what it skips */
      return target_fail(target, ERROR_NOT_IN_CORE, "nothing was dumped at 0x%" PRIx64,
                         address + done);
    if (count == 0)
      return core_file_explain(target->core, address + done, &target->arena, &target->error);
  }
  return true;
}

static bool read_by_route(struct target *target, enum purpose purpose, uint64_t address,
                          void *buffer, size_t size) {
  if (memory_is_lent(address))
    return read_loan(target, address, buffer, size);
  /* Before the program starts, a debugger can still read its global variables. */
  if (target->identity.kind != TL_TARGET_NONE && !target_require_stopped(target))
    return false;
  return read_cached(target, address, buffer, size) ||
         (target->core && read_core(target, purpose, address, buffer, size));
}

static bool read_for(struct target *target, enum purpose purpose, uint64_t address, void *buffer,
                     size_t size) {
  if (target_ok(target) && (size == 0 || read_by_route(target, purpose, address, buffer, size)))
    return true;
  memset(buffer, 0, size);
  return target_fail(target, ERROR_UNMAPPED, "cannot read 0x%" PRIx64, address);
}

bool memory_read(struct target *target, uint64_t address, void *buffer, size_t size) {
  return read_for(target, FOR_OBJECT, address, buffer, size);
}

bool memory_read_data(struct target *target, uint64_t address, void *buffer, size_t size) {
  return read_for(target, FOR_DATA, address, buffer, size);
}

bool memory_read_constant(struct target *target, uint64_t address, void *buffer, size_t size) {
  return read_for(target, FOR_CONSTANT, address, buffer, size);
}

size_t memory_read_some(struct target *target, uint64_t address, void *buffer, size_t size) {
  if (target->core)
    return core_file_read(target->core, address, buffer, size);
  return read_held(target, address, buffer, size) ? size : 0;
}

uint64_t memory_written_pages(struct target *target, uint64_t address) {
  if (target->core)
    return core_file_is_hole(target->core, address, (uint64_t)PAGES_AT_ONCE * PAGE_BYTES)
               ? 0
               : UINT64_MAX;
  return target->direct ? process_written_pages(target->identity.pid, address) : UINT64_MAX;
}

uint64_t memory_unsigned(struct target *target, uint64_t address, size_t size) {
  uint64_t value = 0;
  memory_read(target, address, &value, MIN(size, sizeof value));
  return value;
}

uint64_t memory_word(struct target *target, uint64_t address) {
  return memory_unsigned(target, address, sizeof(uint64_t));
}

const char *memory_string(struct target *target, uint64_t address, size_t limit) {
  char *bytes = arena_alloc(&target->arena, limit + 1, 1);
  for (size_t done = 0, count; done < limit; done += count) {
    /* Never into the next page, which may not exist. */
    count = MIN(limit - done, CACHE_LINE_BYTES - (address + done) % CACHE_LINE_BYTES);
    if (!memory_read_constant(target, address + done, bytes + done, count))
      return "";
    if (memchr(bytes + done, '\0', count))
      return string_printable(&target->arena, bytes);
  }
  return arena_format(&target->arena, "%s...", string_printable(&target->arena, bytes));
}

bool memory_is_host(struct target *target, uint64_t address) {
  struct tl_call call;
  char byte;
  if (memory_is_lent(address) || !target_require_stopped(target))
    return memory_is_lent(address);
  if (target->core) {
    const struct core_segment *segment = core_file_segment(target->core, address);
    const struct core_mapping *mapping = core_file_mapping(target->core, address);
    /* gcore writes PROT_NONE pages as read-only zeros, so only a real file's are believed. */
    return (segment && segment->writable) ||
           (mapping && !string_starts_with(mapping->path, "/dev/") &&
            (!segment || segment->readable));
  }
  if (target->direct)
    return process_read(target->identity.pid, address, &byte, 1);
  return HOST_CALL(target, &call, check_readable, address);
}

bool memory_require_writable(struct target *target) {
  if (target->identity.kind == TL_TARGET_CORE)
    return target_refuse(target, "a core cannot be changed: this needs a live process");
  if (target->identity.kind == TL_TARGET_REPLAY)
    return target_refuse(target, "a recording cannot be changed: stop recording first");
  return target_require_stopped(target);
}

bool memory_write(struct target *target, uint64_t address, const void *bytes, size_t size) {
  struct tl_call call;
  memset(target->cache, 0, sizeof target->cache);
  return target_ok(target) &&
         (HOST_CALL(target, &call, write_memory, address, bytes, size) ||
          target_refuse(target, "the memory at 0x%" PRIx64 " cannot be written", address));
}
