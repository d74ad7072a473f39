#include "program/modules.h"

#include "base/attempt.h"
#include "base/host.h"
#include "base/text.h"
#include "memory/core_file.h"
#include "program/memory.h"
#include "program/symbols.h"

#include <link.h>
#include <string.h>

enum { LIBRARY_LIMIT = 4096 };

static struct module *find_or_add(struct program *program, uint64_t base) {
  struct module **link = &program->modules;
  while (*link && (*link)->base != base)
    link = &(*link)->next;
  if (!*link) {
    *link = ARENA_NEW(&program->lasting, struct module, 1);
    (*link)->base = base;
  }
  return *link;
}

static void add_module(struct program *program, uint64_t base, const char *path) {
  struct module *module = find_or_add(program, base);
  if (!string_equals(module->path, path))
    module->path = arena_copy(&program->lasting, path, strlen(path));
}

/* A library that was deleted may be back, which comparing it with the core will show. */
static const char *local_path_of(struct program *program, const char *path) {
  static const char DELETED[] = " (deleted)";
  if (string_ends_with(path, DELETED))
    path = arena_copy(&program->lasting, path, strlen(path) - strlen(DELETED));
  return core_path_under_sysroot(&program->lasting, program->identity.sysroot, path);
}

/* A debugger loses modules when a core is cut short, and the executable has no debugger. */
static void add_from_core(struct program *program) {
  for (size_t i = 0; i < program->core->mapping_count; i++) {
    const struct core_mapping *mapping = &program->core->mappings[i];
    if (mapping->offset != 0)
      continue;
    struct module *module = find_or_add(program, mapping->address);
    module->mapped_path = mapping->path;
    module->path = local_path_of(program, mapping->path);
  }
}

/* The debugger knows best where each file is. Returns how many it named. */
static uint32_t add_from_host(struct program *program) {
  struct tl_call call;
  struct tl_module found = {0};
  uint32_t count = 0;
  while (
      HOST_CALL(&program->host, &program->request->error, &call, describe_module, count, &found)) {
    found.path[sizeof found.path - 1] = '\0';
    add_module(program, found.base, found.path);
    count++;
  }
  return count;
}

/* Connected to gdbserver, LLDB knows only the executable. The loader's own list has the rest. */
static void add_from_loader(struct program *program, struct module *executable) {
  struct attempt attempt = attempt_begin(program->request);
  uint64_t state = symbols_loader_state(program, executable);
  uint64_t entry = state ? memory_word(program, state + offsetof(struct r_debug, r_map)) : 0;
  for (int i = 0; entry && i < LIBRARY_LIMIT; i++) {
    uint64_t name = memory_word(program, entry + offsetof(struct link_map, l_name));
    uint64_t base = memory_word(program, entry + offsetof(struct link_map, l_addr));
    const char *path = memory_string(program, name, TL_PATH_MAX);
    if (*path)
      add_module(program, base, path);
    entry = memory_word(program, entry + offsetof(struct link_map, l_next));
  }
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

struct module *modules_list(struct program *program) {
  if (program->modules_are_current || !program_require_stopped(program))
    return program->modules;
  if (program->core)
    add_from_core(program);
  bool host_knows_only_executable = add_from_host(program) == 1 && !program->core;
  program->modules_are_current = request_ok(program->request);
  program->modules_may_grow = host_knows_only_executable;
  if (host_knows_only_executable)
    add_from_loader(program, program->modules);
  return program->modules;
}

struct module *modules_find(struct program *program, const char *prefix) {
  struct module *module = modules_list(program);
  while (module && !string_starts_with(basename(module->path), prefix))
    module = module->next;
  return module;
}

struct module *modules_before(struct program *program, uint64_t address) {
  struct module *best = NULL;
  for (struct module *module = modules_list(program); module; module = module->next)
    if (module->base <= address && (!best || module->base > best->base))
      best = module;
  return best;
}
