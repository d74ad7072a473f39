/* Minidumps of Linux programs, as LLDB's `process save-core` writes them. A minidump is a directory
 * of streams. Its ranges of memory say nothing of permissions or files, so they are laid over its
 * copy of /proc/PID/maps. */
#include "arch/supported.h"
#include "base/array.h"
#include "base/numbers.h"
#include "memory/core_parser.h"
#include "memory/proc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum stream_kind {
  STREAM_THREADS = 3,
  STREAM_MEMORY = 5,
  STREAM_EXCEPTION = 6,
  STREAM_SYSTEM = 7,
  STREAM_LARGE_MEMORY = 9,
  STREAM_PROCESS = 15,
  STREAM_MAPS = 0x47670009,
};

enum { STREAM_COUNT_AT = 8, DIRECTORY_AT = 12, HEADER_BYTES = 16, STREAM_LIMIT = 1 << 16 };
enum { SYSTEM_PLATFORM_AT = 20, PLATFORM_LINUX = 0x8201 };
enum { PROCESS_PID_AT = 8, EXCEPTION_SIGNAL_AT = 8 };

struct directory_entry {
  uint32_t kind, size, offset;
};

struct stored_thread {
  uint32_t id, unused[9];
  uint32_t registers_size, registers_offset;
};

struct stored_range {
  uint64_t address;
  uint32_t size, offset;
};

/* These follow a count and the offset of the first one's bytes. The others' bytes follow those. */
struct stored_large_range {
  uint64_t address, size;
};

/* A part of the file, with a terminator added. It is empty if the file lacks it. */
struct piece {
  char *bytes;
  size_t size;
};

struct minidump {
  struct core_opening *opening;
  const struct directory_entry *directory;
  size_t stream_count;
};

static struct piece read_piece(const struct core_opening *opening, uint64_t offset, size_t size) {
  struct core_file *core = opening->core;
  core->whole_size = MAX(core->whole_size, offset + size);
  if (offset + size > core->size)
    size = 0;
  char *bytes = arena_alloc(opening->arena, size + 1, 1);
  bool is_whole = pread(core->descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
  return (struct piece){.bytes = bytes, .size = is_whole ? size : 0};
}

/* 0 past the end of the piece. */
static uint64_t number_in(struct piece piece, size_t offset, size_t size) {
  uint64_t number = 0;
  if (offset + size <= piece.size)
    memcpy(&number, piece.bytes + offset, size);
  return number;
}

static struct piece read_stream(const struct minidump *dump, enum stream_kind kind) {
  for (size_t i = 0; i < dump->stream_count; i++)
    if (dump->directory[i].kind == kind)
      return read_piece(dump->opening, dump->directory[i].offset, dump->directory[i].size);
  return read_piece(dump->opening, 0, 0);
}

/* Copies entry `number` of a list whose 32-bit count comes first. False past its end. */
static bool read_entry(struct piece list, size_t number, void *entry, size_t size) {
  uint64_t count = number_in(list, 0, sizeof(uint32_t));
  if (number >= count || sizeof(uint32_t) + count * size > list.size)
    return false;
  size_t first = list.size - count * size; /* some writers pad the count */
  memcpy(entry, list.bytes + MIN(first, sizeof(uint64_t)) + number * size, size);
  return true;
}

static void add_thread(struct core_opening *opening, const struct stored_thread *thread) {
  const struct architecture *architecture = opening->core->architecture;
  size_t size = architecture->minidump_registers_bytes;
  struct piece saved = read_piece(opening, thread->registers_offset, size);
  if (saved.size == size && thread->registers_size >= size)
    core_file_add_thread(opening->core, opening->arena, (int)thread->id,
                         architecture->unpack_minidump_registers(saved.bytes));
}

/* LLDB puts the program counter where the faulting address belongs, so that is not taken. */
static void read_threads(const struct minidump *dump) {
  struct piece exception = read_stream(dump, STREAM_EXCEPTION);
  struct piece list = read_stream(dump, STREAM_THREADS);
  uint64_t signalled = number_in(exception, 0, sizeof(uint32_t));
  dump->opening->core->signal = (int)number_in(exception, EXCEPTION_SIGNAL_AT, sizeof(uint32_t));
  struct stored_thread thread;
  for (size_t i = 0; read_entry(list, i, &thread, sizeof thread); i++)
    if (thread.id == signalled)
      add_thread(dump->opening, &thread);
  for (size_t i = 0; read_entry(list, i, &thread, sizeof thread); i++)
    if (thread.id != signalled)
      add_thread(dump->opening, &thread);
}

static void add_range(struct core_file *core, struct array *ranges, uint64_t address, uint64_t size,
                      uint64_t offset) {
  if (size == 0 || address + size < address || offset + size < offset)
    return;
  core->whole_size = MAX(core->whole_size, offset + size);
  array_append(ranges, &(struct core_segment){.address = address, .size = size, .offset = offset},
               1);
}

/* In order of address. They may overlap, as a thread's stack and the mapping that has it do. */
static struct array read_ranges(const struct minidump *dump) {
  struct core_file *core = dump->opening->core;
  struct array ranges = array_create(dump->opening->arena, sizeof(struct core_segment));
  struct piece list = read_stream(dump, STREAM_MEMORY);
  struct stored_range range;
  for (size_t i = 0; read_entry(list, i, &range, sizeof range); i++)
    add_range(core, &ranges, range.address, range.size, range.offset);

  list = read_stream(dump, STREAM_LARGE_MEMORY);
  uint64_t count = number_in(list, 0, sizeof count);
  uint64_t offset = number_in(list, sizeof count, sizeof offset);
  struct stored_large_range large;
  for (size_t i = 0; i < count && (i + 2) * sizeof large <= list.size; i++) {
    memcpy(&large, list.bytes + (i + 1) * sizeof large, sizeof large);
    add_range(core, &ranges, large.address, large.size, offset);
    offset += large.size;
  }
  qsort(ranges.items, ranges.count, ranges.item_size, compare_words);
  return ranges;
}

/* Adds the segments of one mapping: a part that was dumped, a part that was not, and so on. `*next`
 * is the first range that may reach it. */
static void divide_mapping(const struct process_mapping *mapping, const struct array *ranges,
                           size_t *next, struct array *segments) {
  const struct core_segment *all = ranges->items;
  uint64_t address = mapping->start;
  while (address < mapping->end) {
    while (*next < ranges->count && all[*next].address + all[*next].size <= address)
      *next += 1;
    const struct core_segment *range = *next < ranges->count ? &all[*next] : NULL;
    struct core_segment segment = {
        .address = address, .readable = mapping->is_readable, .writable = mapping->is_writable};
    if (range && range->address <= address) {
      segment.size = MIN(mapping->end, range->address + range->size) - address;
      segment.offset = range->offset + (address - range->address);
      segment.dumped = segment.size;
    } else {
      segment.size = MIN(mapping->end, range ? range->address : UINT64_MAX) - address;
      /* What lies below a stack pointer is of no more use. */
      bool is_unused_stack = range && range->address < mapping->end;
      segment.was_passed_over = mapping->is_private && !is_unused_stack;
    }
    array_append(segments, &segment, 1);
    address += segment.size;
  }
}

static void read_memory(const struct minidump *dump, const struct array *ranges) {
  struct core_file *core = dump->opening->core;
  struct arena *arena = dump->opening->arena;
  struct array segments = array_create(arena, sizeof(struct core_segment));
  struct array files = array_create(arena, sizeof(struct core_mapping));
  size_t next_range = 0;
  uint64_t covered = 0;
  const struct process_mapping *mapping =
      process_mappings_in(arena, read_stream(dump, STREAM_MAPS).bytes);
  for (; mapping; mapping = mapping->next) {
    if (mapping->start < covered || mapping->end <= mapping->start)
      continue;
    covered = mapping->end;
    divide_mapping(mapping, ranges, &next_range, &segments);
    if (*mapping->path == '/')
      array_append(&files,
                   &(struct core_mapping){.address = mapping->start,
                                          .size = mapping->end - mapping->start,
                                          .offset = mapping->offset,
                                          .path = mapping->path},
                   1);
  }
  core->segments = segments.items;
  core->segment_count = segments.count;
  core->mappings = files.items;
  core->mapping_count = files.count;
  core->lists_every_file = true;
}

static bool read_system(const struct minidump *dump) {
  struct core_opening *opening = dump->opening;
  struct piece system = read_stream(dump, STREAM_SYSTEM);
  if (system.size == 0)
    return core_refuse(opening, "is a minidump that is damaged, or cut short inside its headers");
  if (number_in(system, SYSTEM_PLATFORM_AT, sizeof(uint32_t)) != PLATFORM_LINUX)
    return core_refuse(opening, "is a minidump from a system other than Linux");
  opening->core->architecture = architecture_require_of_minidump(
      (uint16_t)number_in(system, 0, sizeof(uint16_t)), opening->name, opening->error);
  return opening->core->architecture != NULL;
}

bool core_parse_minidump(struct core_opening *opening) {
  struct piece header = read_piece(opening, 0, HEADER_BYTES);
  size_t count = MIN(number_in(header, STREAM_COUNT_AT, sizeof(uint32_t)), STREAM_LIMIT);
  struct piece directory = read_piece(opening, number_in(header, DIRECTORY_AT, sizeof(uint32_t)),
                                      count * sizeof(struct directory_entry));
  struct minidump dump = {.opening = opening,
                          .directory = (const void *)directory.bytes,
                          .stream_count = directory.size / sizeof(struct directory_entry)};
  if (!read_system(&dump))
    return false;
  opening->core->writer = WRITER_MINIDUMP;
  uint64_t pid = number_in(read_stream(&dump, STREAM_PROCESS), PROCESS_PID_AT, sizeof(uint32_t));
  opening->names_wanted_pid = pid == 0 || pid == (uint64_t)opening->wanted_pid;
  read_threads(&dump);
  struct array ranges = read_ranges(&dump);
  /* LLDB writes this list last, so a file that is cut short has lost it. */
  if (ranges.count == 0)
    return core_refuse(opening, "is a minidump that is cut short, or holds no memory");
  read_memory(&dump, &ranges);
  if (opening->core->segment_count == 0)
    return core_refuse(opening, "is a minidump with no list of the program's mappings: save it "
                                "on the machine that runs the program, or dump an ELF core");
  return true;
}
