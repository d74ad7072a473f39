#include "layout/catalog.h"

#include "base/files.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The files of tables/, each terminated, then an empty one. The Makefile assembles it. */
extern const char embedded_tables[];

const char *catalog_user_path(struct arena *arena, const struct schema *schema,
                              const struct build_identity *identity) {
  return files_user_path(arena, "XDG_CACHE_HOME", ".cache",
                         arena_format(arena, "tensorloupe/layouts/%s-%016" PRIx64 ".json",
                                      schema->framework, identity->build));
}

/* Null unless it is a table that this release can read. */
static const char *fingerprint_of(json_object *table) {
  bool is_readable = json_object_get_int(json_object_object_get(table, "format")) == LAYOUT_FORMAT;
  return is_readable ? layout_table_string(table, "fingerprint") : NULL;
}

static bool is_table_for(json_object *table, const char *fingerprint) {
  return string_equals(fingerprint_of(table), fingerprint);
}

static json_object *find_built_in(const char *fingerprint) {
  for (const char *text = embedded_tables; *text; text += strlen(text) + 1) {
    if (!strstr(text, fingerprint)) /* much cheaper than parsing every table */
      continue;
    json_object *table = json_tokener_parse(text);
    if (is_table_for(table, fingerprint))
      return table;
    json_object_put(table);
  }
  return NULL;
}

/* A table that an earlier tensorloupe has generated lacks what has been added to the schema since.
 * If it agrees with the built-in one in all that it has, then that is the same table made whole. */
static json_object *made_whole(json_object *generated, const char *fingerprint) {
  json_object *built_in = find_built_in(fingerprint);
  bool is_same = built_in && layout_table_is_part_of(generated, built_in);
  json_object_put(is_same ? generated : built_in);
  return is_same ? built_in : generated;
}

/* A tensorloupe that knew one architecture named none, and could not read the release from
 * another's code. But the file is named after this very build, so the table is the build's. The
 * exception is one that the implied architecture's compiler has made, which then agrees with our
 * own for that. */
static bool is_from_before_architectures(struct arena *arena, json_object *generated,
                                         const char *fingerprint) {
  const char *machine = strstr(fingerprint, FINGERPRINT_MACHINE);
  const char *stated = fingerprint_of(generated);
  if (!machine || !stated || strstr(stated, FINGERPRINT_MACHINE))
    return false;
  AUTO_JSON json_object *implied =
      find_built_in(arena_copy(arena, fingerprint, (size_t)(machine - fingerprint)));
  return !implied || !layout_table_is_part_of(generated, implied);
}

json_object *catalog_find(struct arena *arena, const struct schema *schema,
                          const struct build_identity *identity, const char **origin) {
  const char *path = catalog_user_path(arena, schema, identity);
  const char *fingerprint = framework_fingerprint(arena, identity);
  const char *remark = "";
  if (path && access(path, F_OK) == 0) {
    json_object *generated = json_object_from_file(path);
    if (is_table_for(generated, fingerprint) ||
        is_from_before_architectures(arena, generated, fingerprint)) {
      *origin = arena_format(arena, "%s, generated for this build", path);
      return made_whole(generated, fingerprint);
    }
    json_object_put(generated);
    remark = arena_format(arena, " (%s is damaged, or from a newer tensorloupe)", path);
  }
  json_object *built_in = find_built_in(fingerprint);
  if (built_in)
    *origin = arena_format(arena, "a built-in table, chosen by fingerprint%s", remark);
  else
    *origin = arena_format(arena, "no table has this build's fingerprint%s", remark);
  return built_in;
}
