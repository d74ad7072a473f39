/* Finds the stored layout table for a build: in the user's cache folder first, then among the
 * tables that are built into this library. */
#pragma once

#include "layout/framework.h"

/* Returns the path, in `arena`, at which a table generated for exactly this build is stored. The
 * file need not exist. Returns null if the user has no cache folder. */
const char *catalog_user_path(struct arena *arena, const struct schema *schema,
                              const struct build_identity *identity);

/* Returns the table with this build's fingerprint, which the caller releases with json_object_put,
 * or null if there is none. Either way `*origin` receives a phrase for the user, in `arena`, that
 * says where the table came from or why there is none. */
json_object *catalog_find(struct arena *arena, const struct schema *schema,
                          const struct build_identity *identity, const char **origin);
