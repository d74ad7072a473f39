#include "adapters/torch/build.h"

#include "adapters/torch/fingerprint.h"
#include "adapters/torch/schema.h"
#include "target/memory.h"
#include "target/rtti.h"

#include <string.h>

static const char *keep(struct target *target, const char *string) {
  return string ? string_printable(&target->lasting, string) : NULL;
}

/* The undefined tensor, or 0. A C++ executable has its own copy, and leaves libc10's blank. */
static uint64_t find_singleton(struct target *target, struct module *c10) {
  struct symbol symbol;
  if (symbols_find(target, c10, TORCH_SINGLETON, &symbol) && memory_word(target, symbol.address))
    return symbol.address;
  for (struct module *module = target_ok(target) ? modules_list(target) : NULL; module;
       module = module->next) {
    if (symbols_find(target, module, TORCH_SINGLETON, &symbol) &&
        memory_word(target, symbol.address))
      return symbol.address;
    error_clear(&target->error);
  }
  error_clear(&target->error); /* a core that is cut short may have lost it */
  return 0;
}

/* Tries a layout on the one tensor whose contents are known in advance. */
static bool fits(struct target *target, const struct layout *layout, uint64_t singleton) {
  int undefined = layout_enumerator_value(&layout->types[T_SCALAR_TYPE], "Undefined");
  if (undefined < 0 || layout->types[T_DISPATCH_KEY].enumerator_count == 0)
    return false;
  bool agrees =
      !singleton ||
      (layout_field_read(target, layout->fields[F_IMPL_DTYPE], singleton) == (uint64_t)undefined &&
       layout_field_read(target, layout->fields[F_IMPL_RANK], singleton) == 1);
  return !error_clear(&target->error) && agrees;
}

static void choose_layout(struct target *target, const struct torch_fingerprint *fingerprint,
                          struct torch_build *build) {
  AUTO_JSON json_object *table = NULL;
  uint64_t singleton = 0;
  if (fingerprint) {
    struct build_identity identity = torch_fingerprint_identity(&target->arena, fingerprint);
    table = catalog_find(&target->arena, &torch_schema, &identity, &build->origin);
    build->library = fingerprint->c10->path;
    build->fingerprint = identity.fingerprint;
    singleton = find_singleton(target, fingerprint->c10);
  }
  if (table) {
    const char *release = layout_table_string(table, "release");
    build->release = string_printable(&target->arena, release ? release : "unknown");
    build->layout = layout_create(&target->lasting, &torch_schema, table);
    if (!fits(target, build->layout, singleton)) {
      build->layout = NULL;
      build->origin =
          arena_format(&target->arena, "the program's memory contradicts %s", build->origin);
    }
  }

  uint64_t size = type_find(target, torch_schema.types[T_IMPL].name)->size;
  if (size == 0 || (fingerprint && size != fingerprint->impl_size))
    return;
  AUTO_JSON json_object *merged = build->layout ? json_object_get(table) : layout_table_create();
  layout_table_describe(merged, target, &torch_schema);
  const struct layout *layout = layout_create(&target->lasting, &torch_schema, merged);
  if (!fits(target, layout, singleton))
    return;
  build->origin =
      build->layout
          ? arena_format(&target->arena, "the debugger's types, and for the rest %s", build->origin)
          : "the debugger's types";
  build->layout = layout;
}

const struct torch_build *torch_build_of(struct target *target) {
  void **memo = target_memo(target, &torch_schema);
  if (*memo)
    return *memo;
  struct torch_build *build = ARENA_NEW(&target->arena, struct torch_build, 1);
  struct torch_fingerprint fingerprint;
  if (!target_ok(target))
    return build;
  if (torch_fingerprint_take(target, &fingerprint))
    choose_layout(target, &fingerprint, build);
  else if (target->error.kind == ERROR_UNKNOWN_LAYOUT) { /* linked statically, perhaps */
    build->origin = arena_format(&target->arena, "%s", target->error.message);
    error_clear(&target->error);
    choose_layout(target, NULL, build);
  }
  /* A miss is not remembered: the user may generate a table in another terminal. */
  if (!build->layout || !target_ok(target))
    return build;
  struct torch_build *kept = *memo = ARENA_NEW(&target->lasting, struct torch_build, 1);
  *kept =
      (struct torch_build){build->layout, keep(target, build->origin), keep(target, build->release),
                           build->library, keep(target, build->fingerprint)};
  return kept;
}
