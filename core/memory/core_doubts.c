#include "memory/core_doubts.h"

#include "base/cleanup.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>

enum { BLOCK_BYTES = 16 * SMALLEST_PAGE_BYTES };

struct core_doubts {
  const struct core_file *core;
  const char *sysroot;
  uint64_t
      *final_zeros; /* for each segment, the address at which they start; 0 until it is known */
};

struct core_doubts *core_doubts_create(struct arena *arena, const struct core_file *core,
                                       const char *sysroot) {
  struct core_doubts *doubts = ARENA_NEW(arena, struct core_doubts, 1);
  *doubts = (struct core_doubts){.core = core,
                                 .sysroot = sysroot,
                                 .final_zeros = ARENA_NEW(arena, uint64_t, core->segment_count)};
  return doubts;
}

/* How many bytes of the segment the core still holds. */
static uint64_t held_bytes(const struct core_file *core, const struct core_segment *segment) {
  return MIN(segment->dumped, core->size - MIN(segment->offset, core->size));
}

/* Returns how many of the `size` bytes at `offset` come before the zeros that end them. The count
 * is a whole number of pages, or else `size`. */
static uint64_t count_before_zeros(int file, uint64_t offset, uint64_t size) {
  static const char ZEROS[SMALLEST_PAGE_BYTES];
  char block[BLOCK_BYTES];
  while (size > 0) {
    uint64_t start = (size - 1) / sizeof block * sizeof block;
    if (pread(file, block, size - start, (off_t)(offset + start)) != (ssize_t)(size - start))
      return size;
    while (size > start) {
      uint64_t page = (size - 1) / sizeof ZEROS * sizeof ZEROS;
      if (memcmp(block + (page - start), ZEROS, size - page) != 0)
        return size;
      size = page;
    }
  }
  return 0;
}

static uint64_t start_of_final_zeros(struct core_doubts *doubts,
                                     const struct core_segment *segment) {
  const struct core_file *core = doubts->core;
  uint64_t *known = &doubts->final_zeros[segment - core->segments];
  if (!*known)
    *known = segment->address +
             count_before_zeros(core->descriptor, segment->offset, held_bytes(core, segment));
  return *known;
}

/* Returns the first address in `range` that is in a hole, or else the end of `range`. */
static uint64_t first_hole(const struct core_file *core, const struct core_segment *segment,
                           struct address_range range) {
  uint64_t offset = segment->offset + (range.start - segment->address);
  off_t hole = lseek(core->descriptor, (off_t)offset, SEEK_HOLE);
  if (hole < 0)
    return range.end;
  return range.start + MIN((uint64_t)hole - offset, range.end - range.start);
}

/* Whether the file has stayed as it was when the core was written, and reaches to the end of what
 * was mapped. Then every page could be read. */
static bool file_was_whole(const struct core_file *core, const struct core_mapping *mapping,
                           const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  uint64_t size = (uint64_t)status.st_size;
  bool is_unchanged = status.st_mtim.tv_sec != core->written_at.tv_sec
                          ? status.st_mtim.tv_sec < core->written_at.tv_sec
                          : status.st_mtim.tv_nsec <= core->written_at.tv_nsec;
  return is_unchanged &&
         size + padding_to_multiple(size, core->page_bytes) >= mapping->offset + mapping->size;
}

/* The kernel gives shared memory these names. It cannot be cut short, and has no disk. */
static bool is_nameless_memory(const char *path) {
  return string_starts_with(path, "/dev/zero") || string_starts_with(path, "/SYSV") ||
         string_starts_with(path, "/anon_hugepage");
}

/* PyTorch shares tensors between processes in such files, which nothing can open any more. */
static bool is_removed_memory_file(const char *path) {
  return string_starts_with(path, "/memfd:") ||
         (string_starts_with(path, "/dev/shm/") && string_ends_with(path, " (deleted)"));
}

/* A hole where the file has zeros too was made by copying or unpacking the core. */
static bool hole_is_in_file_too(const struct core_mapping *mapping, const char *path,
                                uint64_t hole) {
  AUTO_CLOSE int file = files_open_regular(path);
  uint64_t offset = mapping->offset + (hole - mapping->address);
  return count_before_zeros(file, offset, SMALLEST_PAGE_BYTES - offset % SMALLEST_PAGE_BYTES) == 0;
}

static bool is_in_doubt(struct core_doubts *doubts, struct request *request,
                        const struct core_segment *segment, const struct core_mapping *mapping,
                        struct address_range range) {
  const struct core_file *core = doubts->core;
  uint64_t hole = first_hole(core, segment, range);
  bool has_hole = hole < range.end;
  if (!has_hole && start_of_final_zeros(doubts, segment) >= range.end)
    return false;
  if (core->signal == SIGBUS) /* which is what touching such a page raises */
    return true;
  if (is_removed_memory_file(mapping->path))
    return core->writer == WRITER_GCORE && has_hole;
  const char *path = core_path_under_sysroot(request->arena, doubts->sysroot, mapping->path);
  if (!file_was_whole(core, mapping, path))
    return true;
  /* Another process may have finished writing the file anew while the core was being written. */
  return has_hole && !hole_is_in_file_too(mapping, path, hole);
}

static const char *explain(struct request *request, const struct core_file *core,
                           const char *path) {
  const char *name = string_printable(request->arena, path);
  if (core->writer == WRITER_GCORE)
    return arena_format(request->arena,
                        "some of these zeros may not be the program's: gcore writes zeros once it "
                        "meets an unreadable page of a mapped file, and %s may have been cut short",
                        name);
  return arena_format(request->arena,
                      "some of these zeros may not be the program's: a core has zeros for the "
                      "unreadable pages of a mapped file, and %s may have been cut short",
                      name);
}

static const char *find_in_segment(struct core_doubts *doubts, struct request *request,
                                   const struct core_segment *segment, struct address_range range) {
  const struct core_file *core = doubts->core;
  range.start = MAX(range.start, segment->address);
  range.end = MIN(range.end, segment->address + held_bytes(core, segment));
  if (range.start >= range.end)
    return NULL;
  const struct core_mapping *mapping = core_file_mapping(core, segment->address);
  /* Where the core does not say which segments are files, the one that raised SIGBUS must be. */
  bool raised_sigbus =
      core->signal == SIGBUS && core->has_fault && core_file_segment(core, core->fault) == segment;
  static const struct core_mapping UNLISTED = {.path = "the file"};
  if (!mapping && raised_sigbus)
    mapping = &UNLISTED;
  if (!mapping || is_nameless_memory(mapping->path) ||
      !is_in_doubt(doubts, request, segment, mapping, range))
    return NULL;
  return explain(request, core, mapping->path);
}

const char *core_doubts_find(struct core_doubts *doubts, struct request *request,
                             struct address_range range) {
  const struct core_file *core = doubts->core;
  if (core->writer == WRITER_MINIDUMP) /* it leaves out what it cannot read */
    return NULL;
  const struct core_segment *end = core->segments + core->segment_count;
  for (const struct core_segment *segment = core_file_segment_from(core, range.start);
       segment < end && segment->address < range.end; segment++) {
    const char *doubt = find_in_segment(doubts, request, segment, range);
    if (doubt)
      return doubt;
  }
  return NULL;
}
