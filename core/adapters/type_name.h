/* Matching the names of types, which compilers, debuggers and people spell differently. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Writes the normal form of a type's name, or of a glob on such names, to `normal`, which needs as
 * much room as `name`. It drops qualifiers, keywords such as `struct`, integer suffixes, unnamed
 * namespaces, and spaces that separate no words: `const Foo<3ul, int> ` becomes `Foo<3,int>`. */
void type_name_normalize(const char *name, char *normal);

/* Whether `name` matches `glob`. Both must be in normal form. A glob for a template, `List<*>`,
 * does not match a type nested in it, `List<T>::iterator<U>`. */
bool type_name_matches(const char *glob, const char *name);
