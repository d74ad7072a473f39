#include "layout/build.h"

#include "layout/catalog.h"

#include <inttypes.h>

static const char *lasting_copy(struct target *target, const char *string) {
  return string ? string_printable(&target->lasting, string) : NULL;
}

/* Looks for a stored table, and gives `build` its layout unless the program's memory contradicts
 * it. Returns the table for the caller to release, or null if none was accepted. */
static json_object *adopt_stored_table(struct target *target, const struct framework *framework,
                                       const struct build_identity *identity, struct build *build) {
  if (!identity->library)
    return NULL;
  const struct schema *schema = &framework->schema;
  AUTO_JSON json_object *table = catalog_find(&target->arena, schema, identity, &build->origin);
  build->library = identity->library->path;
  build->fingerprint = framework_fingerprint(&target->arena, identity);
  if (!table)
    return NULL;

  const char *release = layout_table_string(table, "release");
  build->release = string_printable(&target->arena, release ? release : "unknown");
  if (!framework->fits(target, layout_create(&target->arena, schema, table), identity->library)) {
    build->origin =
        arena_format(&target->arena, "the program's memory contradicts %s", build->origin);
    return NULL;
  }
  build->layout = layout_create(&target->lasting, schema, table);
  return json_object_get(table);
}

/* Lays the debugger's types over `table`, and gives `build` the result if it fits the program. */
static void adopt_debugger_types(struct target *target, const struct framework *framework,
                                 const struct build_identity *identity, json_object *table,
                                 struct build *build) {
  const struct schema *schema = &framework->schema;
  uint64_t root_size = type_find(target, schema->types[0].name)->size;
  bool is_other_release = identity->root_size && root_size != identity->root_size;
  if (root_size == 0 || is_other_release)
    return;
  layout_table_describe(table, target, schema);
  if (!framework->fits(target, layout_create(&target->arena, schema, table), identity->library))
    return;
  if (build->layout)
    build->origin =
        arena_format(&target->arena, "the debugger's types, and for the rest %s", build->origin);
  else
    build->origin = "the debugger's types";
  build->layout = layout_create(&target->lasting, schema, table);
}

static void choose_layout(struct target *target, const struct framework *framework,
                          const struct build_identity *identity, struct build *build) {
  AUTO_JSON json_object *table = adopt_stored_table(target, framework, identity, build);
  if (!table)
    table = layout_table_create();
  adopt_debugger_types(target, framework, identity, table, build);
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
  struct build *kept = ARENA_NEW(&target->lasting, struct build, 1);
  *memo = kept;
  *kept = (struct build){.layout = build->layout,
                         .origin = lasting_copy(target, build->origin),
                         .release = lasting_copy(target, build->release),
                         .library = build->library,
                         .fingerprint = lasting_copy(target, build->fingerprint)};
  return kept;
}

static void report_missing_layout(struct target *target) {
  error_set(&target->error, ERROR_UNKNOWN_LAYOUT, "run \"tensor layout generate\"");
}

static const struct layout *layout_of(struct target *target, const struct framework *framework) {
  const struct build *build = build_of(target, framework);
  if (!build->layout && !build->library && build->origin)
    error_set(&target->error, ERROR_UNKNOWN_LAYOUT, "%s", build->origin);
  else if (!build->layout)
    report_missing_layout(target);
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
  report_missing_layout(target);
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
  report_missing_layout(target);
  return &UNKNOWN;
}

const char *build_enumerator(struct target *target, const struct framework *framework, int type,
                             uint64_t value) {
  const char *name = layout_enumerator_name(build_type(target, framework, type), (int64_t)value);
  if (name)
    return name;
  error_set(&target->error, ERROR_INVALID, "%" PRIu64 " is not a %s", value,
            framework->schema.types[type].name);
  return "";
}
