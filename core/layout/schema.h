/* What an adapter needs to know about a framework's classes, by name. */
#pragma once

#include <stddef.h>

struct schema_type {
  const char *name;   /* as C++ spells it */
  const char *group;  /* if a group's headers do not compile, the probe goes without it */
  const char *header; /* a release that lacks this header lacks the type */
  /* For a type that has no usable header or name: its definition, in namespace `tensorloupe`. */
  const char *definition;
};

struct schema_field {
  const char *key; /* its name in stored tables, so it never changes */
  int type;
  const char *path; /* as type_find_member takes it */
};

struct schema {
  const char *framework;
  const struct schema_type *types; /* the first is the one that no table may lack */
  size_t type_count;
  const struct schema_field *fields;
  size_t field_count;
};
