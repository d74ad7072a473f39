/* Matching the names of types, which compilers, debuggers and people spell differently. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stddef.h>

/* Writes the normal form of a type's name, or of a glob on such names, to `normal`, which needs as
 * much room as `name`. It drops qualifiers, keywords such as `struct`, integer suffixes, unnamed
 * namespaces, and spaces that separate no words: `const Foo<3ul, int> ` becomes `Foo<3,int>`. */
void type_name_normalize(const char *name, char *normal);

/* The same, into `arena`. */
const char *type_name_normalized(struct arena *arena, const char *name);

/* Whether the `length` characters at `name` are in normal form the name of a type of number that
 * has a dtype. */
bool type_name_is_number(const char *name, size_t length);

/* Whether `name` matches `glob`. Both must be in normal form. A glob for a template, `List<*>`,
 * does not match a type nested in it, `List<T>::iterator<U>`. One `{number}` in a glob stands for
 * any name that type_name_is_number accepts. */
bool type_name_matches(const char *glob, const char *name);
