#include "memory/core_loader.h"

#include "base/array.h"
#include "base/cleanup.h"
#include "base/files.h"
#include "base/numbers.h"
#include "tensorloupe.h"

#include <link.h>
#include <string.h>

enum { LIBRARY_LIMIT = 4096, TAG_LIMIT = 1024, SEGMENTS_IN_A_LIBRARY_LIMIT = 32 };

/* The first page of an executable or library. */
struct image {
  uint64_t base;
  uint64_t bias;    /* what the loader added to each address in the file */
  uint64_t dynamic; /* the address of its dynamic section, or 0 */
  char page[SMALLEST_PAGE_BYTES];
  Elf64_Phdr segments[SEGMENTS_IN_A_LIBRARY_LIMIT];
  size_t segment_count;
};

static uint64_t read_word(const struct core_file *core, uint64_t address) {
  uint64_t word;
  return core_file_read(core, address, &word, sizeof word) == sizeof word ? word : 0;
}

static const char *read_path(const struct core_file *core, struct arena *arena, uint64_t address) {
  char path[TL_PATH_MAX];
  size_t size = core_file_read(core, address, path, sizeof path);
  return arena_copy(arena, path, strnlen(path, size));
}

static bool is_file_of(const struct image *image, const char *path) {
  char page[sizeof image->page];
  AUTO_CLOSE int file = files_open_regular(path);
  return pread(file, page, sizeof page, 0) == sizeof page &&
         memcmp(page, image->page, sizeof page) == 0;
}

/* They are nearly always in the first page. BOLT moves them, as in PyTorch's newest Arm builds, and
 * then only the file has them. */
static void read_segments(struct image *image, const char *path) {
  Elf64_Ehdr header;
  memcpy(&header, image->page, sizeof header);
  size_t count = MIN(header.e_phnum, COUNT_OF(image->segments));
  size_t size = count * sizeof *image->segments;
  image->segment_count = 0;
  if (header.e_phoff <= sizeof image->page - size) {
    memcpy(image->segments, image->page + header.e_phoff, size);
    image->segment_count = count;
  } else if (path && is_file_of(image, path)) {
    AUTO_CLOSE int file = files_open_regular(path);
    if (pread(file, image->segments, size, (off_t)header.e_phoff) == (ssize_t)size)
      image->segment_count = count;
  }
}

/* `path` is the file that it may be, or null. */
static bool read_image(const struct core_file *core, uint64_t base, const char *path,
                       struct image *image) {
  if (core_file_read(core, base, image->page, sizeof image->page) != sizeof image->page ||
      memcmp(image->page, ELFMAG, SELFMAG) != 0)
    return false;
  image->base = base;
  image->bias = 0;
  image->dynamic = 0;
  read_segments(image, path);
  const Elf64_Phdr *end = image->segments + image->segment_count;
  for (const Elf64_Phdr *segment = image->segments; segment < end; segment++)
    if (segment->p_type == PT_LOAD && segment->p_offset == 0)
      image->bias = base - segment->p_vaddr;
  for (const Elf64_Phdr *segment = image->segments; segment < end; segment++)
    if (segment->p_type == PT_DYNAMIC)
      image->dynamic = image->bias + segment->p_vaddr;
  return true;
}

/* The loader does not record where a library starts, but its header is a few segments before its
 * dynamic section. */
static bool find_image(const struct core_file *core, uint64_t dynamic, const char *path,
                       struct image *image) {
  const struct core_segment *segment = core_file_segment(core, dynamic);
  if (!segment)
    return false;
  size_t last = (size_t)(segment - core->segments);
  for (size_t back = 0; back <= MIN(last, SEGMENTS_IN_A_LIBRARY_LIMIT); back++)
    if (read_image(core, core->segments[last - back].address, path, image) &&
        image->dynamic == dynamic)
      return true;
  return false;
}

static void add_mappings(const struct core_file *core, const struct image *image, const char *path,
                         struct array *mappings) {
  for (size_t i = 0; i < image->segment_count; i++) {
    Elf64_Phdr segment = image->segments[i];
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0)
      continue;
    uint64_t before = segment.p_vaddr % core->page_bytes;
    uint64_t size = before + segment.p_filesz;
    struct core_mapping mapping = {.address = image->bias + segment.p_vaddr - before,
                                   .size = size + padding_to_multiple(size, core->page_bytes),
                                   .offset = segment.p_offset - before,
                                   .path = path};
    array_append(mappings, &mapping, 1);
  }
}

/* The loader's list has no name for it. If a script was executed, the kernel has put its
 * interpreter first on the command line. */
static const char *find_executable(const struct core_file *core, struct arena *arena,
                                   const struct image *image) {
  const char *command = core->command ? core->command : "";
  const char *first_word = arena_copy(arena, command, strcspn(command, " "));
  const char *started_as = read_path(core, arena, core->started_as);
  if (!*started_as || (!is_file_of(image, started_as) && is_file_of(image, first_word)))
    return first_word;
  return started_as;
}

static uint64_t find_first_library(const struct core_file *core, const struct image *executable) {
  for (uint64_t i = 0; executable->dynamic && i < TAG_LIMIT; i++) {
    uint64_t tag = executable->dynamic + i * sizeof(Elf64_Dyn);
    uint64_t kind = read_word(core, tag);
    if (kind == DT_NULL)
      break;
    if (kind == DT_DEBUG)
      return read_word(core, read_word(core, tag + offsetof(Elf64_Dyn, d_un)) +
                                 offsetof(struct r_debug, r_map));
  }
  return 0;
}

void core_loader_find_libraries(struct core_file *core, struct arena *arena) {
  struct image image;
  if (!read_image(core, core->program_headers - core->program_headers % SMALLEST_PAGE_BYTES, NULL,
                  &image))
    return;
  struct array mappings = array_create(arena, sizeof(struct core_mapping));
  add_mappings(core, &image, find_executable(core, arena, &image), &mappings);
  uint64_t entry = find_first_library(core, &image);
  for (int i = 0; entry && i < LIBRARY_LIMIT; i++) {
    const char *path =
        read_path(core, arena, read_word(core, entry + offsetof(struct link_map, l_name)));
    bool is_file = strchr(path, '/') != NULL; /* the executable and the vDSO are not named so */
    if (is_file &&
        find_image(core, read_word(core, entry + offsetof(struct link_map, l_ld)), path, &image))
      add_mappings(core, &image, path, &mappings);
    entry = read_word(core, entry + offsetof(struct link_map, l_next));
  }
  core->mappings = mappings.items;
  core->mapping_count = mappings.count;
}
