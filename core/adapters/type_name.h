/* Matching the names of types, which compilers, debuggers and people spell differently. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Drops qualifiers, keywords, integer suffixes, unnamed namespaces and the spaces that separate no
 * words. It serves for globs too. `normal` needs as much room as `name`. */
void type_name_normalize(const char *name, char *normal);

/* Both are in normal form. */
bool type_name_matches(const char *glob, const char *name);
