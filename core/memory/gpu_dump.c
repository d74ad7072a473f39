/* Not with libelf, which keeps a record of every section. A dump has several for each thread that
 * is on the GPU, which can make a million, and nearly all of them are of no use here. */
#include "memory/gpu_dump.h"

#include "base/cleanup.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/core_open.h"
#include "memory/packed_dump.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { HEADERS_AT_ONCE = 4096, STRING_LIMIT = 128, FLAG_SKIP_GLOBAL_MEMORY = 2 };

struct metadata_row {
  uint64_t generator;
  uint32_t driver_release[2], cuda_release[2];
  uint32_t flags;
};

/* A dump that is being opened. It is closed with the request, unless `dump` is null by then. */
struct opening {
  struct request *request;
  struct gpu_dump *dump;
  struct array segments, managed, sections;
  uint32_t section_names; /* the number of the one table of strings that no row refers to */
  uint64_t table_bytes;   /* in all of `sections` */
};

static bool read_at(const struct gpu_dump *dump, uint64_t offset, void *buffer, size_t size) {
  return pread(dump->memory.descriptor, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool refuse(const struct opening *opening, const char *what_is_wrong) {
  return request_refuse(opening->request, "%s %s", opening->dump->name, what_is_wrong);
}

static bool check_file_header(const struct opening *opening, const Elf64_Ehdr *header) {
  if (!core_file_starts_so(header, sizeof *header))
    return refuse(opening, "is not a CUDA core dump");
  if (!core_file_is_of_a_gpu(header))
    return refuse(opening, "is the core of a host process, not a CUDA core dump");
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
      header->e_shentsize != sizeof(Elf64_Shdr))
    return refuse(opening, "is not a 64-bit little-endian CUDA core dump");
  return true;
}

static void add_memory(struct opening *opening, const Elf64_Shdr *header, bool is_managed) {
  uint64_t size = MIN(header->sh_size, UINT64_MAX - header->sh_addr);
  if (size == 0)
    return;
  struct core_segment segment = {.address = header->sh_addr,
                                 .size = size,
                                 .offset = header->sh_offset,
                                 .dumped = size,
                                 .readable = true};
  array_append(&opening->segments, &segment, 1);
  if (is_managed)
    regions_append(&opening->managed, segment.address, segment.address + size);
}

static void add_table(struct opening *opening, const Elf64_Shdr *header, uint32_t number,
                      enum gpu_section_kind kind) {
  uint64_t file_size = opening->dump->memory.size;
  uint64_t rest_of_file = file_size - MIN(header->sh_offset, file_size);
  struct gpu_section section = {.parent = header->sh_link,
                                .parent_row = header->sh_info,
                                .number = number,
                                .kind = kind,
                                .offset = header->sh_offset,
                                .size = MIN(header->sh_size, rest_of_file),
                                .row_bytes = header->sh_entsize};
  opening->table_bytes += section.size;
  array_append(&opening->sections, &section, 1);
}

static void add_section(struct opening *opening, const Elf64_Shdr *header, uint32_t number) {
  uint32_t kind = header->sh_type - SHT_LOUSER;
  switch (kind) {
  case GPU_MANAGED_MEMORY:
  case GPU_GLOBAL_MEMORY:
    add_memory(opening, header, kind == GPU_MANAGED_MEMORY);
    break;
  case GPU_CODE:
  case GPU_DEVICES:
  case GPU_CONTEXTS:
  case GPU_MULTIPROCESSORS:
  case GPU_GRIDS:
  case GPU_BLOCKS:
  case GPU_WARPS:
  case GPU_LANES:
  case GPU_MODULES:
  case GPU_PARAMETERS:
  case GPU_METADATA:
    add_table(opening, header, number, (enum gpu_section_kind)kind);
    break;
  default:
    if (header->sh_type == SHT_STRTAB && number != opening->section_names) {
      opening->dump->strings_at = header->sh_offset;
      opening->dump->strings_size = header->sh_size;
    }
  }
}

static bool refuse_as_cut_short(const struct opening *opening) {
  return refuse(opening, "is cut short or still being written: it lacks its list of sections, "
                         "which says what all the rest is");
}

static bool read_sections(struct opening *opening, const Elf64_Ehdr *file) {
  const struct gpu_dump *dump = opening->dump;
  Elf64_Shdr *headers = ARENA_NEW(opening->request->arena, Elf64_Shdr, HEADERS_AT_ONCE);
  if (file->e_shoff == 0 || !read_at(dump, file->e_shoff, headers, sizeof *headers))
    return refuse_as_cut_short(opening);
  /* What does not fit in the file's header is in the first section's. */
  uint64_t count = file->e_shnum ? file->e_shnum : headers->sh_size;
  opening->section_names = file->e_shstrndx == SHN_XINDEX ? headers->sh_link : file->e_shstrndx;
  if (count == 0 || count > UINT32_MAX ||
      file->e_shoff + count * sizeof *headers > dump->memory.size)
    return refuse_as_cut_short(opening);
  for (uint64_t first = 0; first < count; first += HEADERS_AT_ONCE) {
    uint64_t taken = MIN(count - first, HEADERS_AT_ONCE);
    if (!request_keep_going(opening->request, "opening", (double)first / (double)count))
      return false;
    if (!read_at(dump, file->e_shoff + first * sizeof *headers, headers, taken * sizeof *headers))
      return refuse_as_cut_short(opening);
    for (uint64_t i = 0; i < taken; i++)
      add_section(opening, &headers[i], (uint32_t)(first + i));
    /* This is what bounds the work of going through them all. */
    if (opening->table_bytes > dump->memory.size)
      return refuse(opening, "is damaged: its tables lie on top of each other");
  }
  return true;
}

/* An address means the same on all of a process's GPUs, so any two sections that have it agree. */
static void keep_segments(struct gpu_dump *dump, struct array *found) {
  struct core_segment *segments = found->items;
  size_t kept = 0;
  uint64_t end = 0;
  qsort(segments, found->count, sizeof *segments, compare_words);
  for (size_t i = 0; i < found->count; i++) {
    struct core_segment segment = segments[i];
    uint64_t repeated = end - MIN(segment.address, end);
    if (repeated >= segment.size)
      continue;
    segment.address += repeated;
    segment.offset += repeated;
    segment.size -= repeated;
    segment.dumped = segment.size;
    end = segment.address + segment.size;
    segments[kept++] = segment;
  }
  dump->memory.segments = segments;
  dump->memory.segment_count = kept;
}

static int by_place_in_tree(const void *left, const void *right) {
  const struct gpu_section *a = left;
  const struct gpu_section *b = right;
  if (a->parent != b->parent)
    return COMPARE(a->parent, b->parent);
  if (a->parent_row != b->parent_row)
    return COMPARE(a->parent_row, b->parent_row);
  return COMPARE(a->kind, b->kind);
}

static void put_in_order(struct opening *opening) {
  struct gpu_dump *dump = opening->dump;
  keep_segments(dump, &opening->segments);
  dump->managed =
      (struct regions){.items = opening->managed.items, .count = opening->managed.count};
  qsort(dump->managed.items, dump->managed.count, sizeof *dump->managed.items, compare_words);
  dump->sections = opening->sections.items;
  dump->section_count = opening->sections.count;
  qsort(dump->sections, dump->section_count, sizeof *dump->sections, by_place_in_tree);
}

static bool open_file(struct opening *opening, const char *path) {
  struct core_file *file = &opening->dump->memory;
  struct stat status;
  close_if_open(&file->descriptor);
  file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
    return request_refuse(opening->request, "cannot open the GPU dump %s: %s", opening->dump->name,
                          strerror(errno));
  if (!S_ISREG(status.st_mode))
    return refuse(opening, "is not a regular file, so it is not a CUDA core dump");
  if (status.st_size == 0)
    return refuse(opening, "is empty, so it is not a CUDA core dump");
  file->size = (uint64_t)status.st_size;
  file->written_at = status.st_mtim;
  return true;
}

static bool read_file(struct opening *opening, const char *path) {
  Elf64_Ehdr header = packed_dump_header(opening->request, path);
  if (!open_file(opening, path) || !check_file_header(opening, &header))
    return false;
  const char *unpacked = packed_dump_unpack(opening->request, path, NULL);
  return unpacked && open_file(opening, unpacked) && read_sections(opening, &header);
}

static void abandon(void *opening) {
  gpu_dump_close(((struct opening *)opening)->dump);
}

struct gpu_dump *gpu_dump_open(struct request *request, const char *path) {
  struct opening *opening = ARENA_NEW(&request->results, struct opening, 1);
  request_on_end(request, abandon, opening);
  /* The dump lives in its own arena, and so takes that over once it has been allocated. */
  struct arena arena = {.out_of_memory = request->results.out_of_memory};
  struct gpu_dump *dump = ARENA_NEW(&arena, struct gpu_dump, 1);
  *dump = (struct gpu_dump){.arena = arena, .memory.descriptor = -1};
  opening->request = request;
  opening->dump = dump;
  opening->segments = array_create(&dump->arena, sizeof(struct core_segment));
  opening->managed = array_create(&dump->arena, sizeof(struct address_range));
  opening->sections = array_create(&dump->arena, sizeof(struct gpu_section));
  dump->name = string_printable(&dump->arena, path);

  if (!read_file(opening, path))
    return NULL;
  put_in_order(opening);
  opening->dump = NULL;
  return dump;
}

void gpu_dump_close(struct gpu_dump *dump) {
  if (!dump)
    return;
  close_if_open(&dump->memory.descriptor);
  struct arena arena = dump->arena;
  arena_clear(&arena);
}

bool gpu_dump_has_changed(const struct gpu_dump *dump) {
  const struct core_file *file = &dump->memory;
  struct stat status;
  return fstat(file->descriptor, &status) != 0 || (uint64_t)status.st_size != file->size ||
         status.st_mtim.tv_sec != file->written_at.tv_sec ||
         status.st_mtim.tv_nsec != file->written_at.tv_nsec;
}

bool gpu_dump_lacks_memory(const struct gpu_dump *dump) {
  struct gpu_row row = gpu_dump_rows(dump, (struct gpu_row){0}, GPU_METADATA);
  struct metadata_row metadata;
  if (gpu_dump_next_row(dump, &row, &metadata, sizeof metadata) &&
      (metadata.flags & FLAG_SKIP_GLOBAL_MEMORY))
    return true;
  return dump->memory.segment_count == 0;
}

const struct gpu_section *gpu_dump_child(const struct gpu_dump *dump, struct gpu_row parent,
                                         enum gpu_section_kind kind) {
  struct gpu_section wanted = {
      .parent = parent.table ? parent.table->number : 0, .parent_row = parent.number, .kind = kind};
  return bsearch(&wanted, dump->sections, dump->section_count, sizeof wanted, by_place_in_tree);
}

static const uint32_t BEFORE_FIRST_ROW = UINT32_MAX;

struct gpu_row gpu_dump_rows(const struct gpu_dump *dump, struct gpu_row parent,
                             enum gpu_section_kind kind) {
  return (struct gpu_row){.table = gpu_dump_child(dump, parent, kind), .number = BEFORE_FIRST_ROW};
}

bool gpu_dump_read_row(const struct gpu_dump *dump, struct gpu_row row, void *fields, size_t size) {
  /* No table has shorter rows, or so many: the most are a context's thousands of modules. */
  enum { LEAST_ROW_BYTES = 8, ROW_LIMIT = 1 << 20 };
  const struct gpu_section *table = row.table;
  memset(fields, 0, size);
  if (!table || table->row_bytes < LEAST_ROW_BYTES ||
      row.number >= MIN(table->size / table->row_bytes, ROW_LIMIT))
    return false;
  return read_at(dump, table->offset + row.number * table->row_bytes, fields,
                 MIN(size, table->row_bytes));
}

bool gpu_dump_next_row(const struct gpu_dump *dump, struct gpu_row *row, void *fields,
                       size_t size) {
  row->number = row->number == BEFORE_FIRST_ROW ? 0 : row->number + 1;
  return gpu_dump_read_row(dump, *row, fields, size);
}

void *gpu_dump_read_section(const struct gpu_dump *dump, const struct gpu_section *section,
                            struct arena *arena) {
  enum { SECTION_LIMIT = 1 << 30 };
  if (section->size > SECTION_LIMIT)
    return NULL;
  void *bytes = arena_alloc(arena, section->size, 1);
  return read_at(dump, section->offset, bytes, section->size) ? bytes : NULL;
}

const char *gpu_dump_string(const struct gpu_dump *dump, uint64_t position, struct arena *arena) {
  char text[STRING_LIMIT + 1] = "";
  if (position >= dump->strings_size || !read_at(dump, dump->strings_at + position, text,
                                                 MIN(dump->strings_size - position, STRING_LIMIT)))
    return NULL;
  return *text ? string_printable(arena, text) : NULL;
}
