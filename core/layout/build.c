#include "layout/build.h"

#include "layout/catalog.h"

#include <inttypes.h>

static const char *lasting_copy(struct program *program, const char *string) {
  return string ? string_printable(&program->lasting, string) : NULL;
}

/* Looks for a stored table, and gives `build` its layout unless the program's memory contradicts
 * it. Returns the table for the caller to release, or null if none was accepted. */
static json_object *adopt_stored_table(struct program *program, const struct framework *framework,
                                       const struct build_identity *identity, struct build *build) {
  if (!identity->library)
    return NULL;
  const struct schema *schema = &framework->schema;
  AUTO_JSON json_object *table =
      catalog_find(program->request->arena, schema, identity, &build->origin);
  build->library = identity->library->path;
  build->fingerprint = framework_fingerprint(program->request->arena, identity);
  if (!table)
    return NULL;

  const char *release = layout_table_string(table, "release");
  build->release = string_printable(program->request->arena, release ? release : "unknown");
  if (!framework->fits(program, layout_create(program->request->arena, schema, table),
                       identity->library)) {
    build->origin =
        arena_format(program->request->arena, "the program's memory contradicts %s", build->origin);
    return NULL;
  }
  build->layout = layout_create(&program->lasting, schema, table);
  return json_object_get(table);
}

/* Lays the debugger's types over `table`, and gives `build` the result if it fits the program. */
static void adopt_debugger_types(struct program *program, const struct framework *framework,
                                 const struct build_identity *identity, json_object *table,
                                 struct build *build) {
  const struct schema *schema = &framework->schema;
  uint64_t root_size = type_find(program, schema->types[0].name)->size;
  bool is_other_release = identity->root_size && root_size != identity->root_size;
  if (root_size == 0 || is_other_release)
    return;
  layout_table_describe(table, program, schema);
  if (!framework->fits(program, layout_create(program->request->arena, schema, table),
                       identity->library))
    return;
  if (build->layout)
    build->origin = arena_format(program->request->arena,
                                 "the debugger's types, and for the rest %s", build->origin);
  else
    build->origin = "the debugger's types";
  build->layout = layout_create(&program->lasting, schema, table);
}

static void choose_layout(struct program *program, const struct framework *framework,
                          const struct build_identity *identity, struct build *build) {
  AUTO_JSON json_object *table = adopt_stored_table(program, framework, identity, build);
  if (!table)
    table = layout_table_create();
  adopt_debugger_types(program, framework, identity, table, build);
}

const struct build *build_of(struct program *program, const struct framework *framework) {
  void **memo = program_memo(program, framework);
  if (*memo)
    return *memo;
  struct build *build = ARENA_NEW(program->request->arena, struct build, 1);
  struct build_identity identity;
  if (!request_ok(program->request))
    return build;
  if (!framework_identify(program, framework, &identity)) { /* linked statically, perhaps */
    identity = (struct build_identity){0};
    build->origin = arena_format(program->request->arena, "%s's %s.so is not loaded",
                                 framework->title, framework->stem);
  }
  if (request_ok(program->request))
    choose_layout(program, framework, &identity, build);
  /* A miss is not remembered: the user may generate a table in another terminal. */
  if (!build->layout || !request_ok(program->request))
    return build;
  struct build *kept = ARENA_NEW(&program->lasting, struct build, 1);
  *memo = kept;
  *kept = (struct build){.layout = build->layout,
                         .origin = lasting_copy(program, build->origin),
                         .release = lasting_copy(program, build->release),
                         .library = build->library,
                         .fingerprint = lasting_copy(program, build->fingerprint)};
  return kept;
}

static void report_missing_layout(struct program *program) {
  error_set(&program->request->error, ERROR_UNKNOWN_LAYOUT, "run \"tensor layout generate\"");
}

static const struct layout *layout_of(struct program *program, const struct framework *framework) {
  const struct build *build = build_of(program, framework);
  if (!build->layout && !build->library && build->origin)
    error_set(&program->request->error, ERROR_UNKNOWN_LAYOUT, "%s", build->origin);
  else if (!build->layout)
    report_missing_layout(program);
  return build->layout;
}

bool build_has(struct program *program, const struct framework *framework, int field) {
  const struct layout *layout = layout_of(program, framework);
  return layout && layout->fields[field].bit_size > 0;
}

struct layout_field build_field(struct program *program, const struct framework *framework,
                                int field) {
  const struct layout *layout = layout_of(program, framework);
  if (layout && layout->fields[field].bit_size > 0)
    return layout->fields[field];
  report_missing_layout(program);
  return (struct layout_field){0};
}

uint64_t build_read(struct program *program, const struct framework *framework, uint64_t object,
                    int field) {
  return layout_field_read(program, build_field(program, framework, field), object);
}

uint64_t build_address(struct program *program, const struct framework *framework, uint64_t object,
                       int field) {
  return object + build_field(program, framework, field).bit_offset / 8;
}

const struct layout_type *build_type(struct program *program, const struct framework *framework,
                                     int type) {
  static const struct layout_type UNKNOWN = {.size = 1};
  const struct layout *layout = layout_of(program, framework);
  if (layout && layout->types[type].size > 0)
    return &layout->types[type];
  report_missing_layout(program);
  return &UNKNOWN;
}

const char *build_enumerator(struct program *program, const struct framework *framework, int type,
                             uint64_t value) {
  const char *name = layout_enumerator_name(build_type(program, framework, type), (int64_t)value);
  if (name)
    return name;
  error_set(&program->request->error, ERROR_INVALID, "%" PRIu64 " is not a %s", value,
            framework->schema.types[type].name);
  return "";
}
