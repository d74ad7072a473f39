#include "program/modules.h"

#include "base/attempt.h"
#include "base/host.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/core_file.h"
#include "program/memory.h"
#include "program/symbols.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { LIBRARY_LIMIT = 4096 };

/* A module that some source has named. Those of one address are merged afterwards. */
struct sighting {
  uint64_t base;
  size_t order; /* a later source knows better where the file is */
  const char *path;
  const char *mapped_path; /* null unless the core has named it */
};

static void add_sighting(struct array *sightings, uint64_t base, const char *path,
                         const char *mapped_path) {
  struct sighting sighting = {.base = base,
                              .order = sightings->count,
                              /* A deleted library may be back, which comparing it will show. */
                              .path = mapped_path_as_it_was(sightings->arena, path),
                              .mapped_path = mapped_path};
  array_append(sightings, &sighting, 1);
}

/* A debugger loses modules when a core is cut short, and the executable has no debugger. */
static void add_from_core(struct program *program, struct array *sightings) {
  struct arena *arena = sightings->arena;
  for (size_t i = 0; i < program->core->mapping_count; i++) {
    const struct core_mapping *mapping = &program->core->mappings[i];
    if (mapping->offset != 0)
      continue;
    const char *path = core_path_under_sysroot(arena, program->identity.sysroot,
                                               mapped_path_as_it_was(arena, mapping->path));
    add_sighting(sightings, mapping->address, path, mapping->path);
  }
}

/* The debugger knows best where each file is. Returns how many it named. */
static uint32_t add_from_host(struct program *program, struct array *sightings) {
  struct tl_call call;
  struct tl_module found = {0};
  uint32_t count = 0;
  while (
      HOST_CALL(&program->host, &program->request->error, &call, describe_module, count, &found)) {
    add_sighting(sightings, found.base,
                 arena_copy(sightings->arena, found.path, strnlen(found.path, sizeof found.path)),
                 NULL);
    count++;
  }
  return count;
}

/* The loader records what it has added to a library's addresses. The first of those is usually 0,
 * but in PyTorch's Arm builds it is 4 MiB, and other libraries may lie in between. */
static uint64_t find_base(struct program *program, uint64_t bias, uint64_t dynamic) {
  enum { FIRST_ADDRESS_LIMIT = 8 << 20 };
  for (uint64_t first = 0; first <= FIRST_ADDRESS_LIMIT; first += LARGEST_PAGE_BYTES)
    if (symbols_dynamic_section_of(program, bias + first) == dynamic)
      return bias + first;
  return bias;
}

/* Connected to gdbserver, LLDB knows only the executable. The loader's own list has the rest. */
static void add_from_loader(struct program *program, struct module *executable,
                            struct array *sightings) {
  struct attempt attempt = attempt_begin(program->request);
  uint64_t state = symbols_loader_state(program, executable);
  uint64_t entry = state ? memory_word(program, state + offsetof(struct r_debug, r_map)) : 0;
  for (int i = 0; entry && i < LIBRARY_LIMIT; i++) {
    uint64_t name = memory_word(program, entry + offsetof(struct link_map, l_name));
    uint64_t bias = memory_word(program, entry + offsetof(struct link_map, l_addr));
    uint64_t dynamic = memory_word(program, entry + offsetof(struct link_map, l_ld));
    const char *path = memory_string(program, name, TL_PATH_MAX);
    if (*path)
      add_sighting(sightings, find_base(program, bias, dynamic), path, NULL);
    entry = memory_word(program, entry + offsetof(struct link_map, l_next));
  }
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

static struct module *last_from(struct modules modules, uint64_t address) {
  size_t low = 0;
  size_t high = modules.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (modules.items[middle]->base <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? modules.items[low - 1] : NULL;
}

static int by_base_then_order(const void *left, const void *right) {
  const struct sighting *a = left;
  const struct sighting *b = right;
  if (a->base != b->base)
    return COMPARE(a->base, b->base);
  return COMPARE(a->order, b->order);
}

/* Adds what is new to the program's modules. Those that it has already stay where they are. */
static void merge(struct program *program, struct array *sightings) {
  struct modules known = program->modules;
  for (size_t i = 0; i < known.count; i++)
    array_append(sightings,
                 &(struct sighting){.base = known.items[i]->base, .order = sightings->count}, 1);
  qsort(sightings->items, sightings->count, sightings->item_size, by_base_then_order);
  struct array merged = array_create(sightings->arena, sizeof(struct module *));
  struct module *module = NULL;
  for (size_t i = 0; i < sightings->count; i++) {
    const struct sighting *sighting = (const struct sighting *)sightings->items + i;
    if (!module || module->base != sighting->base) {
      module = last_from(known, sighting->base);
      if (!module || module->base != sighting->base)
        module = ARENA_NEW(&program->lasting, struct module, 1);
      module->base = sighting->base;
      array_append(&merged, &module, 1);
    }
    if (sighting->mapped_path)
      module->mapped_path = sighting->mapped_path;
    if (sighting->path && !string_equals(module->path, sighting->path))
      module->path = arena_format(&program->lasting, "%s", sighting->path);
  }
  if (merged.count == known.count)
    return;
  struct module **items = ARENA_NEW(&program->lasting, struct module *, merged.count);
  memcpy((void *)items, merged.items, merged.count * merged.item_size);
  program->modules = (struct modules){.items = items, .count = merged.count};
}

struct modules modules_list(struct program *program) {
  if (program->modules_are_current || !program_require_stopped(program))
    return program->modules;
  WITH_SCRATCH(program->request);
  struct array sightings = array_create(program->request->arena, sizeof(struct sighting));
  if (program->core)
    add_from_core(program, &sightings);
  bool host_knows_only_executable = add_from_host(program, &sightings) == 1 && !program->core;
  program->modules_are_current = request_ok(program->request);
  program->modules_may_grow = host_knows_only_executable;
  merge(program, &sightings);
  if (host_knows_only_executable) {
    const struct sighting *first = sightings.items;
    while (!first->path)
      first++;
    struct module *executable = last_from(program->modules, first->base);
    sightings.count = 0;
    add_from_loader(program, executable, &sightings);
    merge(program, &sightings);
  }
  return program->modules;
}

struct module *modules_find(struct program *program, const char *prefix) {
  struct modules modules = modules_list(program);
  struct module *found = NULL;
  for (size_t i = 0; i < modules.count; i++) {
    if (!string_starts_with(basename(modules.items[i]->path), prefix))
      continue;
    if (!found || symbols_loading(program, modules.items[i]) > symbols_loading(program, found))
      found = modules.items[i];
  }
  return found;
}

struct module *modules_before(struct program *program, uint64_t address) {
  return last_from(modules_list(program), address);
}

bool modules_is_runtime(const char *path) {
  static const char *const RUNTIME[] = {
      "libc.so",  "libc-",   "libm.so", "libm-",   "libpthread", "libstdc++", "libgcc_s",
      "ld-linux", "libgomp", "libomp",  "libiomp", "libffi",     NULL};
  return string_starts_with_any(basename(path), RUNTIME);
}

const char *modules_path_declaring(struct program *program, const char *name) {
  struct request *request = program->request;
  struct tl_call call;
  struct tl_module module = {0};
  if (!HOST_CALL(&program->host, &request->error, &call, find_declaring_module, name, &module))
    return NULL;
  return arena_copy(request->arena, module.path, strnlen(module.path, sizeof module.path));
}
