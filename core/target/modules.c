#include "target/modules.h"

#include "base/cleanup.h"
#include "base/text.h"
#include "target/core_file.h"
#include "target/host.h"
#include "target/memory.h"
#include "target/symbols.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>

static struct module *module_at(struct target *target, struct module **list, uint64_t base) {
  while (*list && (*list)->base != base)
    list = &(*list)->next;
  if (!*list) {
    *list = ARENA_NEW(&target->lasting, struct module, 1);
    (*list)->base = base;
  }
  return *list;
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
      module_at(target, &executable, base)->path = arena_copy(&target->lasting, path, strlen(path));
    entry = memory_word(target, entry + offsetof(struct link_map, l_next));
  }
  error_clear(&target->error);
}

struct module *modules_list(struct target *target) {
  if (target->modules || !target_require_stopped(target))
    return target->modules;
  struct module *list = NULL;
  /* A debugger knows where it found each file, but loses modules when a core is cut short. */
  for (size_t i = 0; target->core && i < target->core->mapping_count; i++) {
    const struct core_mapping *mapping = &target->core->mappings[i];
    if (mapping->offset == 0) {
      struct module *module = module_at(target, &list, mapping->address);
      module->path = module->mapped_path = mapping->path;
    }
  }
  struct tl_call call;
  struct tl_module found = {0};
  for (uint32_t i = 0; HOST_CALL(target, &call, describe_module, i, &found); i++)
    module_at(target, &list, found.base)->path =
        arena_copy(&target->lasting, found.path, strnlen(found.path, sizeof found.path));
  if (list && !list->next && !target->core) {
    add_from_loader(target, list);
    return list; /* not kept: the debugger will not notice when more are loaded */
  }
  if (target_ok(target))
    target->modules = list;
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

/* Cores keep the first page of each ELF file, which holds its layout and any build ID. */
static bool verify_file(struct target *target, const struct module *module) {
  char dumped[4096], on_disk[sizeof dumped];
  size_t count = core_file_read(target->core, module->base, dumped, sizeof dumped);
  if (count >= SELFMAG && memcmp(dumped, ELFMAG, SELFMAG) != 0)
    return false;
  const char *name = string_printable(&target->arena, module->path);
  AUTO_CLOSE int file = open(module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  ssize_t available = pread(file, on_disk, sizeof on_disk, 0);
  if (available < SELFMAG)
    return target_fail(target, ERROR_NOT_IN_CORE, "it needs %s, which cannot be read here", name);
  if (memcmp(dumped, on_disk, count < (size_t)available ? count : (size_t)available) != 0)
    return target_fail(target, ERROR_NOT_IN_CORE, "%s is not the file that the program used", name);
  return memcmp(on_disk, ELFMAG, SELFMAG) == 0;
}

const char *modules_file_of(struct target *target, const struct core_mapping *mapping) {
  struct module *module = modules_before(target, mapping->address);
  if (!module || !string_equals(module->mapped_path, mapping->path))
    return NULL;
  module->file_verified = module->file_verified || verify_file(target, module);
  return module->file_verified ? module->path : NULL;
}
