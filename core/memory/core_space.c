#include "memory/core_space.h"

#include "base/cleanup.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/core_doubts.h"

#include <errno.h>
#include <inttypes.h>

struct core_space {
  struct space space;
  const struct core_file *core;
  const char *sysroot;
  struct library_finder libraries;
  struct core_doubts *doubts;
};

/* What the core knows of an address that it cannot give the byte for. */
struct gap {
  uint64_t address;
  const struct core_segment *segment; /* may be null: gcore keeps no trace of what it skips */
  const struct core_mapping *mapping; /* null unless a file was mapped there */
  bool was_dumped;                    /* and has been cut off since */
  bool was_passed_over;
};

static const struct core_file *core_of(const struct space *space) {
  return ((const struct core_space *)space)->core;
}

static size_t read_dumped(struct space *space, struct request *request, uint64_t address,
                          void *buffer, size_t size) {
  (void)request;
  return core_file_read(core_of(space), address, buffer, size);
}

static struct gap gap_at(const struct core_file *core, uint64_t address) {
  const struct core_segment *segment = core_file_segment(core, address);
  return (struct gap){.address = address,
                      .segment = segment,
                      .mapping = core_file_mapping(core, address),
                      .was_dumped = segment && address - segment->address < segment->dumped,
                      .was_passed_over = segment && segment->was_passed_over};
}

/* The file that may stand in for the gap, or null. */
static const char *choose_stand_in(const struct core_space *self, struct request *request,
                                   enum read_purpose purpose, const struct gap *gap) {
  if (!gap->mapping || (gap->segment && !gap->segment->readable))
    return NULL;
  if (purpose == READ_CONSTANT)
    return self->libraries.find(self->libraries.context, gap->mapping);
  /* What was dumped and then cut off may have differed from the file. */
  if (purpose == READ_DATA && request->from_disk && !gap->was_dumped && !gap->was_passed_over)
    return core_path_under_sysroot(request->arena, self->sysroot, gap->mapping->path);
  return NULL;
}

static void fail_as_unmapped(struct request *request, uint64_t address) {
  error_set(&request->error, ERROR_UNMAPPED, "0x%" PRIx64 " is not mapped", address);
}

static void note_file_from_disk(struct request *request, const char *path) {
  request->file_from_disk = arena_format(&request->results, "%s", path);
  request_add_note(
      request,
      arena_format(request->arena,
                   "read from %s as it is on disk now, which may not be what the program saw",
                   string_printable(request->arena, path)));
}

/* Returns how much it read from the start of the gap; 0 with an error. */
static size_t read_stand_in(struct request *request, enum read_purpose purpose,
                            const struct gap *gap, const char *path, void *buffer, size_t size) {
  AUTO_CLOSE int file = files_open_regular(path);
  uint64_t into = gap->address - gap->mapping->address;
  ssize_t count = pread(file, buffer, MIN(size, gap->mapping->size - into),
                        (off_t)(gap->mapping->offset + into));
  if (count > 0) {
    if (purpose == READ_DATA && !string_equals(request->file_from_disk, path))
      note_file_from_disk(request, path);
    return (size_t)count;
  }
  /* The space between a library's segments can reach past the end of its file. */
  if (count == 0 && purpose == READ_CONSTANT && !gap->segment)
    fail_as_unmapped(request, gap->address);
  else
    error_set(&request->error, ERROR_NOT_IN_CORE, "mapped from %s, which cannot be read now",
              string_printable(request->arena, path));
  return 0;
}

static void explain_gap(const struct core_file *core, struct request *request,
                        enum read_purpose purpose, const struct gap *gap) {
  struct error *error = &request->error;
  bool is_unknown = !gap->segment && !gap->mapping;
  /* A tensor that has passed its checks has sound data, so that was left out and is not wild. */
  if (is_unknown && purpose == READ_DATA)
    error_set(error, ERROR_NOT_IN_CORE, "nothing was dumped at 0x%" PRIx64, gap->address);
  else if (is_unknown || (gap->segment && !gap->segment->readable))
    fail_as_unmapped(request, gap->address);
  else if (gap->was_dumped)
    error_set(error, ERROR_NOT_IN_CORE, "the core is cut short before 0x%" PRIx64, gap->address);
  else if (gap->was_passed_over)
    error_set(error, ERROR_NOT_IN_CORE,
              "the minidump leaves out 0x%" PRIx64 ": save it with --style full", gap->address);
  else if (gap->mapping)
    error_set(error, ERROR_ONLY_IN_FILE, "mapped from %s; --from-disk reads the file as it is now",
              string_printable(request->arena, gap->mapping->path));
  /* A stray pointer into one of the files that such a core omits must not pass for a lost object.
   */
  else if (!core->lists_every_file && purpose == READ_OBJECT)
    error_set(error, ERROR_ONLY_IN_FILE,
              "the pages at 0x%" PRIx64 " were not dumped, and may be those of a mapped file",
              gap->address);
  else
    error_set(error, ERROR_NOT_IN_CORE, "the pages at 0x%" PRIx64 " were not dumped", gap->address);
}

/* Takes what the core does hold, and finds the rest in a file or says why not. */
static bool read_around_gaps(struct space *space, struct request *request,
                             enum read_purpose purpose, uint64_t address, void *buffer,
                             size_t size) {
  const struct core_space *self = (const struct core_space *)space;
  size_t done = 0;
  while (done < size && request_ok(request)) {
    char *rest = (char *)buffer + done;
    size_t count = core_file_read(self->core, address + done, rest, size - done);
    if (count == 0) {
      struct gap gap = gap_at(self->core, address + done);
      const char *path = choose_stand_in(self, request, purpose, &gap);
      if (path)
        count = read_stand_in(request, purpose, &gap, path, rest, size - done);
      else
        explain_gap(self->core, request, purpose, &gap);
    }
    done += count;
  }
  return request_ok(request);
}

/* Some of what is under /dev is ordinary memory. */
static bool is_device(const char *path) {
  return string_starts_with(path, "/dev/") && !string_starts_with(path, "/dev/shm/") &&
         !string_starts_with(path, "/dev/hugepages/") && !string_starts_with(path, "/dev/zero");
}

static bool is_host_memory(struct space *space, struct request *request, uint64_t address) {
  (void)request;
  const struct core_file *core = core_of(space);
  const struct core_segment *segment = core_file_segment(core, address);
  const struct core_mapping *mapping = core_file_mapping(core, address);
  if (segment && segment->writable)
    return true;
  if ((segment && !segment->readable) || (mapping && is_device(mapping->path)))
    return false;
  if (core->writer != WRITER_GCORE)
    return segment != NULL;
  /* gcore writes inaccessible pages as read-only zeros, so only a real file's are believed. */
  return mapping && !string_starts_with(mapping->path, "/dev/zero");
}

/* Only what was dumped is listed: the kernel dumps nothing of a mapping that was never written. */
static struct regions list_regions(struct space *space, struct request *request) {
  const struct core_file *core = core_of(space);
  struct array ranges = array_create(request->arena, sizeof(struct address_range));
  uint64_t lost_bytes = 0;
  for (size_t i = 0; i < core->segment_count; i++) {
    const struct core_segment *segment = &core->segments[i];
    if (!segment->writable)
      continue;
    uint64_t rest_of_file = core->size - MIN(segment->offset, core->size);
    uint64_t held = MIN(segment->dumped, rest_of_file);
    regions_append(&ranges, segment->address, segment->address + held);
    lost_bytes += segment->was_passed_over ? segment->size : segment->dumped - held;
  }
  if (ranges.count == 0 && lost_bytes == 0)
    error_set(&request->error, ERROR_REFUSED,
              "the core holds none of the program's own memory: see coredump_filter");
  return (struct regions){.items = ranges.items,
                          .count = ranges.count,
                          .lost_bytes = lost_bytes,
                          .why_lost =
                              core->writer == WRITER_MINIDUMP
                                  ? "are left out of the minidump: save it with --style full"
                                  : "are cut off the core"};
}

/* The kernel leaves a hole in the file for pages that were never written. */
static struct address_range next_written(struct space *space, struct request *request,
                                         struct address_range range, uint64_t most_bytes) {
  (void)request;
  (void)most_bytes;
  const struct core_file *core = core_of(space);
  const struct core_segment *segment = core_file_segment(core, range.start);
  if (!segment)
    return range;
  uint64_t offset = segment->offset + (range.start - segment->address);
  off_t next_data = lseek(core->descriptor, (off_t)offset, SEEK_DATA);
  if (next_data < 0 && errno != ENXIO)
    return range;
  uint64_t hole = next_data < 0 ? UINT64_MAX : (uint64_t)next_data - offset;
  range.start += MIN(hole - hole % SMALLEST_PAGE_BYTES, range.end - range.start);
  return range;
}

static const char *find_doubt(struct space *space, struct request *request,
                              struct address_range range) {
  return core_doubts_find(((struct core_space *)space)->doubts, request, range);
}

struct space *core_space_create(struct arena *arena, const struct core_file *core,
                                const char *sysroot, struct library_finder libraries) {
  static const struct space_operations OPERATIONS = {
      .read = read_dumped,
      .recover = read_around_gaps,
      .is_host_memory = is_host_memory,
      .list_regions = list_regions,
      .next_written = next_written,
      .find_doubt = find_doubt,
  };
  struct core_space *self = ARENA_NEW(arena, struct core_space, 1);
  self->space = (struct space){
      .operations = &OPERATIONS,
      .name = "the core file",
      .is_program_memory = true,
      .is_direct = true,
      .why_read_only = "a core cannot be changed: this needs a live process",
  };
  self->core = core;
  self->sysroot = sysroot;
  self->libraries = libraries;
  self->doubts = core_doubts_create(arena, core, sysroot);
  return &self->space;
}
