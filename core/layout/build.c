#include "layout/build.h"

#include "layout/catalog.h"

#include <inttypes.h>

static const char *keep(struct target *target, const char *string) {
  return string ? string_printable(&target->lasting, string) : NULL;
}

static void choose_layout(struct target *target, const struct framework *framework,
                          const struct build_identity *identity, struct build *build) {
  const struct schema *schema = &framework->schema;
  AUTO_JSON json_object *table = NULL;
  if (identity->library) {
    table = catalog_find(&target->arena, schema, identity, &build->origin);
    build->library = identity->library->path;
    build->fingerprint = framework_fingerprint(&target->arena, identity);
  }
  if (table) {
    const char *release = layout_table_string(table, "release");
    build->release = string_printable(&target->arena, release ? release : "unknown");
    build->layout = layout_create(&target->arena, schema, table);
    if (!framework->fits(target, build->layout, identity->library)) {
      build->layout = NULL;
      build->origin =
          arena_format(&target->arena, "the program's memory contradicts %s", build->origin);
    }
  }
  AUTO_JSON json_object *merged = build->layout ? json_object_get(table) : layout_table_create();
  if (build->layout)
    build->layout = layout_create(&target->lasting, schema, table);

  uint64_t size = type_find(target, schema->types[0].name)->size;
  if (size == 0 || (identity->root_size && size != identity->root_size))
    return;
  layout_table_describe(merged, target, schema);
  if (!framework->fits(target, layout_create(&target->arena, schema, merged), identity->library))
    return;
  build->origin =
      build->layout
          ? arena_format(&target->arena, "the debugger's types, and for the rest %s", build->origin)
          : "the debugger's types";
  build->layout = layout_create(&target->lasting, schema, merged);
}

const struct build *build_of(struct target *target, const struct framework *framework) {
  void **memo = target_memo(target, framework);
  if (*memo)
    return *memo;
  struct build *build = ARENA_NEW(&target->arena, struct build, 1);
  struct build_identity identity;
  if (!target_ok(target))
    return build;
  if (!framework_identify(target, framework, &identity)) { /* linked statically, perhaps */
    identity = (struct build_identity){0};
    build->origin =
        arena_format(&target->arena, "%s's %s.so is not loaded", framework->title, framework->stem);
  }
  if (target_ok(target))
    choose_layout(target, framework, &identity, build);
  /* A miss is not remembered: the user may generate a table in another terminal. */
  if (!build->layout || !target_ok(target))
    return build;
  struct build *kept = *memo = ARENA_NEW(&target->lasting, struct build, 1);
  *kept = (struct build){build->layout, keep(target, build->origin), keep(target, build->release),
                         build->library, keep(target, build->fingerprint)};
  return kept;
}

static void lack_layout(struct target *target) {
  error_set(&target->error, ERROR_UNKNOWN_LAYOUT, "run \"tensor layout generate\"");
}

static const struct layout *layout_of(struct target *target, const struct framework *framework) {
  const struct build *build = build_of(target, framework);
  if (!build->layout && !build->library && build->origin)
    error_set(&target->error, ERROR_UNKNOWN_LAYOUT, "%s", build->origin);
  else if (!build->layout)
    lack_layout(target);
  return build->layout;
}

bool build_has(struct target *target, const struct framework *framework, int field) {
  const struct layout *layout = layout_of(target, framework);
  return layout && layout->fields[field].bit_size > 0;
}

struct layout_field build_field(struct target *target, const struct framework *framework,
                                int field) {
  const struct layout *layout = layout_of(target, framework);
  if (layout && layout->fields[field].bit_size > 0)
    return layout->fields[field];
  lack_layout(target);
  return (struct layout_field){0};
}

uint64_t build_read(struct target *target, const struct framework *framework, uint64_t object,
                    int field) {
  return layout_field_read(target, build_field(target, framework, field), object);
}

uint64_t build_address(struct target *target, const struct framework *framework, uint64_t object,
                       int field) {
  return object + build_field(target, framework, field).bit_offset / 8;
}

const struct layout_type *build_type(struct target *target, const struct framework *framework,
                                     int type) {
  static const struct layout_type UNKNOWN = {.size = 1};
  const struct layout *layout = layout_of(target, framework);
  if (layout && layout->types[type].size > 0)
    return &layout->types[type];
  lack_layout(target);
  return &UNKNOWN;
}

const char *build_enumerator(struct target *target, const struct framework *framework, int type,
                             uint64_t value) {
  const char *name = layout_enumerator_name(build_type(target, framework, type), (int64_t)value);
  if (!name)
    error_set(&target->error, ERROR_INVALID, "%" PRIu64 " is not a %s", value,
              framework->schema.types[type].name);
  return name ? name : "";
}
