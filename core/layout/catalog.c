#include "layout/catalog.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The files of tables/, each terminated, then an empty one. The Makefile assembles it. */
extern const char embedded_tables[];

const char *catalog_user_path(struct arena *arena, const struct schema *schema,
                              const struct build_identity *identity) {
  const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  if (!cache || *cache != '/')
    cache = home ? arena_format(arena, "%s/.cache", home) : NULL;
  return cache ? arena_format(arena, "%s/tensorloupe/layouts/%s-%s.json", cache, schema->framework,
                              identity->build)
               : NULL;
}

static bool describes(json_object *table, const struct build_identity *identity) {
  return json_object_get_int(json_object_object_get(table, "format")) == LAYOUT_FORMAT &&
         string_equals(layout_table_string(table, "fingerprint"), identity->fingerprint);
}

json_object *catalog_find(struct arena *arena, const struct schema *schema,
                          const struct build_identity *identity, const char **origin) {
  const char *path = catalog_user_path(arena, schema, identity), *remark = "";
  if (path && access(path, F_OK) == 0) {
    json_object *table = json_object_from_file(path);
    if (describes(table, identity)) {
      *origin = arena_format(arena, "%s, generated for this build", path);
      return table;
    }
    json_object_put(table);
    remark = arena_format(arena, " (%s is damaged, or from a newer tensorloupe)", path);
  }
  for (const char *text = embedded_tables; *text; text += strlen(text) + 1) {
    json_object *table = strstr(text, identity->fingerprint) ? json_tokener_parse(text) : NULL;
    if (describes(table, identity)) {
      *origin = arena_format(arena, "a built-in table, chosen by fingerprint%s", remark);
      return table;
    }
    json_object_put(table);
  }
  *origin = arena_format(arena, "no table has this build's fingerprint%s", remark);
  return NULL;
}
