#include "memory/core_open.h"

#include "base/numbers.h"
#include "base/text.h"
#include "memory/core_loader.h"
#include "memory/core_parser.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC_BYTES = 4 };
static const char MINIDUMP_MAGIC[] = "MDMP";

bool core_file_starts_so(const void *bytes, size_t size) {
  Elf64_Ehdr header;
  if (size < sizeof header)
    return false;
  memcpy(&header, bytes, sizeof header);
  return memcmp(bytes, MINIDUMP_MAGIC, MAGIC_BYTES) == 0 ||
         (memcmp(bytes, ELFMAG, MAGIC_BYTES) == 0 && header.e_type == ET_CORE);
}

bool core_file_is_of_a_gpu(const Elf64_Ehdr *header) {
  return memcmp(header->e_ident, ELFMAG, MAGIC_BYTES) == 0 && header->e_type == ET_CORE &&
         header->e_machine == EM_CUDA;
}

bool core_file_refuse_gpu_dump(struct error *error, const char *name) {
  return error_set(
      error, ERROR_REFUSED,
      "%s is a CUDA core dump, which has the GPU's memory but no shapes or names: open "
      "the host's core, and give this one with --gpu-core, or in a debugger with "
      "\"tensor config gpu-core\". Only \"kernel\" works on it alone",
      name);
}

static bool parse(struct core_opening *opening) {
  struct core_file *core = opening->core;
  Elf64_Ehdr header = {0};
  bool is_minidump = pread(core->descriptor, &header, sizeof header, 0) >= MAGIC_BYTES &&
                     memcmp(&header, MINIDUMP_MAGIC, MAGIC_BYTES) == 0;
  if (core_file_is_of_a_gpu(&header))
    return core_file_refuse_gpu_dump(opening->error, opening->name);
  if (!(is_minidump ? core_parse_minidump(opening) : core_parse_elf(opening)))
    return false;
  if (opening->wanted_pid && !opening->names_wanted_pid)
    return core_refuse(opening, "is no longer the core that the debugger opened: open it again");
  qsort(core->segments, core->segment_count, sizeof *core->segments, compare_words);
  if (!core->lists_every_file)
    core_loader_find_libraries(core, opening->arena);
  if (core->mapping_count > 0)
    qsort(core->mappings, core->mapping_count, sizeof *core->mappings, compare_words);
  return true;
}

static struct core_file *open_file(struct core_opening opening, const char *path) {
  struct core_file *core = ARENA_NEW(opening.arena, struct core_file, 1);
  opening.core = core;
  core->page_bytes = SMALLEST_PAGE_BYTES;
  core->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (core->descriptor < 0) {
    error_set(opening.error, ERROR_REFUSED, "cannot open the core %s: %s", opening.name,
              strerror(errno));
    return NULL;
  }
  struct stat status;
  if (fstat(core->descriptor, &status) == 0) {
    core->size = (uint64_t)status.st_size;
    core->written_at = status.st_mtim;
  }
  if (parse(&opening))
    return core;
  core_file_close(core);
  return NULL;
}

struct core_file *core_file_open(struct arena *arena, const char *path, int pid,
                                 struct error *error) {
  return open_file(
      (struct core_opening){
          .arena = arena, .name = string_printable(arena, path), .error = error, .wanted_pid = pid},
      path);
}

struct core_file *core_file_open_as(struct arena *arena, const char *path, const char *name,
                                    struct error *error) {
  return open_file(
      (struct core_opening){.arena = arena, .name = string_printable(arena, name), .error = error},
      path);
}
