/* Where tables come from: the user's cache folder, then those built into this library. */
#pragma once

#include "layout/framework.h"

/* Where the table generated for exactly this build belongs. Null if there is no cache folder. */
const char *catalog_user_path(struct arena *arena, const struct schema *schema,
                              const struct build_identity *identity);

/* Returns a table for the caller to release, or null. `origin` says where it is from, or why
 * there is none. */
json_object *catalog_find(struct arena *arena, const struct schema *schema,
                          const struct build_identity *identity, const char **origin);
