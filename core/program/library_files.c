#include "program/library_files.h"

#include "base/cleanup.h"
#include "base/files.h"
#include "base/text.h"
#include "program/modules.h"

#include <elf.h>
#include <string.h>

static bool starts_as_elf(const char *bytes) {
  return memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

/* Whether the program's mappings of the module are where the segments of the file that starts with
 * `first_page` would put them. */
static bool has_same_segments(const struct core_file *core, const struct module *module,
                              const char *first_page) {
  Elf64_Ehdr file;
  memcpy(&file, first_page, sizeof file);
  uint64_t bias = 0;
  uint64_t mapped_past_last_segment = 0;
  for (uint64_t i = 0; i < file.e_phnum; i++) {
    Elf64_Phdr segment;
    uint64_t header_at = file.e_phoff + i * sizeof segment;
    if (header_at > SMALLEST_PAGE_BYTES - sizeof segment)
      break;
    memcpy(&segment, first_page + header_at, sizeof segment);
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0)
      continue;
    if (segment.p_offset == 0)
      bias = module->base - segment.p_vaddr;
    uint64_t last_address = bias + segment.p_vaddr + segment.p_filesz - 1;
    uint64_t last_offset = segment.p_offset + segment.p_filesz - 1;
    const struct core_mapping *mapping = core_file_mapping(core, last_address);
    if (!mapping) {
      mapped_past_last_segment = UINT64_MAX;
      continue;
    }
    if (!string_equals(mapping->path, module->mapped_path) ||
        mapping->offset + (last_address - mapping->address) != last_offset)
      return false;
    mapped_past_last_segment = mapping->address + mapping->size - last_address;
  }
  return mapped_past_last_segment <= core->page_bytes;
}

/* Cores keep the first page of each ELF file, which holds its layout and any build ID. If even that
 * is missing, the list of mappings is all that there is to compare. */
static bool verify_file(struct program *program, const struct module *module) {
  struct request *request = program->request;
  char dumped[SMALLEST_PAGE_BYTES];
  size_t dumped_size = core_file_read(program->core, module->base, dumped, sizeof dumped);
  if (dumped_size >= SELFMAG && !starts_as_elf(dumped))
    return false;

  const char *name = string_printable(request->arena, module->path);
  char on_disk[SMALLEST_PAGE_BYTES] = "";
  AUTO_CLOSE int file = files_open_regular(module->path);
  ssize_t size = pread(file, on_disk, sizeof on_disk, 0);
  if (size < SELFMAG)
    return request_fail(request, ERROR_NOT_IN_CORE,
                        "it needs %s, which cannot be read here: give a sysroot that has it", name);
  bool is_same;
  if (dumped_size >= (size_t)size)
    is_same = memcmp(dumped, on_disk, (size_t)size) == 0;
  else
    is_same = !starts_as_elf(on_disk) || has_same_segments(program->core, module, on_disk);
  if (!is_same)
    return request_fail(request, ERROR_NOT_IN_CORE,
                        "%s is not the file that the program used: give a sysroot that has it",
                        name);
  return starts_as_elf(on_disk);
}

const char *library_file_of(struct program *program, const struct core_mapping *mapping) {
  struct module *module = modules_before(program, mapping->address);
  if (!module || !string_equals(module->mapped_path, mapping->path))
    return NULL;
  if (!module->file_verified)
    module->file_verified = verify_file(program, module);
  return module->file_verified ? module->path : NULL;
}
