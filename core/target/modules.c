#include "target/modules.h"

#include "base/cleanup.h"
#include "base/files.h"
#include "base/text.h"
#include "target/core_file.h"
#include "target/host.h"
#include "target/memory.h"
#include "target/symbols.h"

#include <link.h>
#include <string.h>

static struct module *module_at(struct target *target, uint64_t base) {
  struct module **list = &target->modules;
  while (*list && (*list)->base != base)
    list = &(*list)->next;
  if (!*list) {
    *list = ARENA_NEW(&target->lasting, struct module, 1);
    (*list)->base = base;
  }
  return *list;
}

static void name_module(struct target *target, uint64_t base, const char *path) {
  struct module *module = module_at(target, base);
  if (!string_equals(module->path, path))
    module->path = arena_copy(&target->lasting, path, strlen(path));
}

/* Connected to gdbserver, LLDB knows only the executable. The loader's own list has the rest. */
static void add_from_loader(struct target *target, struct module *executable) {
  enum { LIBRARY_LIMIT = 4096 };
  uint64_t state = symbols_loader_state(target, executable);
  uint64_t entry = state ? memory_word(target, state + offsetof(struct r_debug, r_map)) : 0;
  for (int i = 0; entry && i < LIBRARY_LIMIT; i++) {
    const char *path = memory_string(
        target, memory_word(target, entry + offsetof(struct link_map, l_name)), TL_PATH_MAX);
    uint64_t base = memory_word(target, entry + offsetof(struct link_map, l_addr));
    if (*path && target_ok(target))
      name_module(target, base, path);
    entry = memory_word(target, entry + offsetof(struct link_map, l_next));
  }
  error_clear(&target->error);
}

const char *modules_under_sysroot(struct target *target, struct arena *arena, const char *path) {
  const char *sysroot = target->identity.sysroot;
  if (!*sysroot)
    return path;
  const char *rooted = arena_format(arena, "%s%s", sysroot, path),
             *flat = arena_format(arena, "%s/%s", sysroot, basename(path));
  return access(rooted, F_OK) != 0 && access(flat, F_OK) == 0 ? flat : rooted;
}

/* A library that was deleted may be back, which comparing it with the core will show. */
static const char *file_for(struct target *target, const char *path) {
  static const char DELETED[] = " (deleted)";
  if (string_ends_with(path, DELETED))
    path = arena_copy(&target->lasting, path, strlen(path) - strlen(DELETED));
  return modules_under_sysroot(target, &target->lasting, path);
}

struct module *modules_list(struct target *target) {
  if (target->modules_are_current || !target_require_stopped(target))
    return target->modules;
  /* A debugger knows where it found each file, but loses modules when a core is cut short. */
  for (size_t i = 0; target->core && i < target->core->mapping_count; i++) {
    const struct core_mapping *mapping = &target->core->mappings[i];
    if (mapping->offset == 0) {
      struct module *module = module_at(target, mapping->address);
      module->mapped_path = mapping->path;
      module->path = file_for(target, mapping->path);
    }
  }
  struct tl_call call;
  struct tl_module found = {0};
  uint32_t count = 0;
  for (; HOST_CALL(target, &call, describe_module, count, &found); count++) {
    found.path[sizeof found.path - 1] = '\0';
    name_module(target, found.base, found.path);
  }
  target->modules_are_current = target_ok(target);
  /* Such a debugger will not notice when more are loaded. */
  target->modules_may_grow = count == 1 && !target->core;
  if (target->modules_may_grow)
    add_from_loader(target, target->modules);
  return target->modules;
}

struct module *modules_find(struct target *target, const char *prefix) {
  struct module *module = modules_list(target);
  while (module && !string_starts_with(basename(module->path), prefix))
    module = module->next;
  return module;
}

struct module *modules_before(struct target *target, uint64_t address) {
  struct module *best = NULL;
  for (struct module *module = modules_list(target); module; module = module->next)
    if (module->base <= address && (!best || module->base > best->base))
      best = module;
  return best;
}

/* Whether the program's mappings of the module are where this file's segments would put them. */
static bool has_same_segments(const struct core_file *core, const struct module *module,
                              const char *page) {
  Elf64_Ehdr file;
  Elf64_Phdr segment;
  uint64_t bias = 0, end = 0;
  memcpy(&file, page, sizeof file);
  for (uint64_t i = 0, at = file.e_phoff; i < file.e_phnum && at <= PAGE_BYTES - sizeof segment;
       i++, at += sizeof segment) {
    memcpy(&segment, page + at, sizeof segment);
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0)
      continue;
    if (segment.p_offset == 0)
      bias = module->base - segment.p_vaddr;
    uint64_t last = bias + segment.p_vaddr + segment.p_filesz - 1;
    const struct core_mapping *mapping = core_file_mapping(core, last);
    if (mapping &&
        (!string_equals(mapping->path, module->mapped_path) ||
         mapping->offset + (last - mapping->address) != segment.p_offset + segment.p_filesz - 1))
      return false;
    end = mapping ? mapping->address + mapping->size - last : UINT64_MAX;
  }
  return end <= PAGE_BYTES;
}

/* Cores keep the first page of each ELF file, which holds its layout and any build ID. If
 * even that is missing, the list of mappings is all that there is to compare. */
static bool verify_file(struct target *target, const struct module *module) {
  char dumped[PAGE_BYTES], on_disk[PAGE_BYTES] = "";
  size_t count = core_file_read(target->core, module->base, dumped, sizeof dumped);
  if (count >= SELFMAG && memcmp(dumped, ELFMAG, SELFMAG) != 0)
    return false;
  const char *name = string_printable(&target->arena, module->path);
  AUTO_CLOSE int file = files_open_regular(module->path);
  ssize_t available = pread(file, on_disk, sizeof on_disk, 0);
  if (available < SELFMAG)
    return target_fail(target, ERROR_NOT_IN_CORE,
                       "it needs %s, which cannot be read here: give a sysroot that has it", name);
  bool is_same = count >= (size_t)available ? memcmp(dumped, on_disk, (size_t)available) == 0
                                            : memcmp(on_disk, ELFMAG, SELFMAG) != 0 ||
                                                  has_same_segments(target->core, module, on_disk);
  if (!is_same)
    return target_fail(target, ERROR_NOT_IN_CORE,
                       "%s is not the file that the program used: give a sysroot that has it",
                       name);
  return memcmp(on_disk, ELFMAG, SELFMAG) == 0;
}

const char *modules_file_of(struct target *target, const struct core_mapping *mapping) {
  struct module *module = modules_before(target, mapping->address);
  if (!module || !string_equals(module->mapped_path, mapping->path))
    return NULL;
  module->file_verified = module->file_verified || verify_file(target, module);
  return module->file_verified ? module->path : NULL;
}
