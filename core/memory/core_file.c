#include "memory/core_file.h"

#include "base/numbers.h"
#include "base/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void core_file_close(struct core_file *core) {
  if (core)
    close(core->descriptor);
}

const struct core_segment *core_file_segment_from(const struct core_file *core, uint64_t address) {
  size_t low = 0;
  size_t high = core->segment_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    const struct core_segment *segment = &core->segments[middle];
    if (address >= segment->address && address - segment->address >= segment->size)
      low = middle + 1;
    else
      high = middle;
  }
  return core->segments + low;
}

const struct core_segment *core_file_segment(const struct core_file *core, uint64_t address) {
  const struct core_segment *segment = core_file_segment_from(core, address);
  if (segment == core->segments + core->segment_count || address < segment->address)
    return NULL;
  return segment;
}

static int compare_with_mapping(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const struct core_mapping *mapping = element;
  if (address < mapping->address)
    return -1;
  return address - mapping->address < mapping->size ? 0 : 1;
}

const struct core_mapping *core_file_mapping(const struct core_file *core, uint64_t address) {
  if (core->mapping_count == 0)
    return NULL;
  return bsearch(&address, core->mappings, core->mapping_count, sizeof *core->mappings,
                 compare_with_mapping);
}

/* With pread and not a mapping, because a mapped file that shrinks raises SIGBUS in the debugger.
 */
size_t core_file_read(const struct core_file *core, uint64_t address, void *buffer, size_t size) {
  size_t done = 0;
  while (done < size) {
    const struct core_segment *segment = core_file_segment(core, address + done);
    if (!segment || !segment->readable)
      break;
    uint64_t into = address + done - segment->address;
    if (into >= segment->dumped)
      break;
    size_t wanted = MIN(size - done, segment->dumped - into);
    ssize_t count =
        pread(core->descriptor, (char *)buffer + done, wanted, (off_t)(segment->offset + into));
    if (count <= 0)
      break;
    done += (size_t)count;
  }
  return done;
}

void core_file_add_thread(struct core_file *core, struct arena *arena, int id,
                          struct registers registers) {
  struct thread *thread = ARENA_NEW(arena, struct thread, 1);
  *thread = (struct thread){.id = id, .registers = registers};
  if (core->last_thread)
    core->last_thread->next = thread;
  else
    core->threads = thread;
  core->last_thread = thread;
}

bool signal_has_fault(int number, int code) {
  /* A signal that a program sent has no address, and nor has one for an impossible address. */
  return (number == SIGSEGV || number == SIGBUS) && code > 0 && code != SI_KERNEL;
}

const char *mapped_path_as_it_was(struct arena *arena, const char *path) {
  static const char DELETED[] = " (deleted)";
  if (!string_ends_with(path, DELETED))
    return path;
  return arena_copy(arena, path, strlen(path) - strlen(DELETED));
}

const char *core_path_under_sysroot(struct arena *arena, const char *sysroot, const char *path) {
  if (!*sysroot)
    return path;
  const char *rooted = arena_format(arena, "%s%s", sysroot, path);
  const char *flat = arena_format(arena, "%s/%s", sysroot, basename(path));
  return access(rooted, F_OK) != 0 && access(flat, F_OK) == 0 ? flat : rooted;
}
