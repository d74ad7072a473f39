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

/* An adapter lists its types and fields in two X macros. These turn them into ids and a schema. */
#define SCHEMA_TYPE_ID(id, ...) T_##id,
#define SCHEMA_FIELD_ID(id, ...) F_##id,
#define SCHEMA_TYPE(id, name, group, header, definition) {name, group, header, definition},
#define SCHEMA_FIELD(id, type, path) {#id, T_##type, path},
#define SCHEMA_ARRAY(type, entries)                                                                \
  (const type[]){entries}, sizeof((const type[]){entries}) / sizeof(type)
#define SCHEMA(framework, TYPES, FIELDS)                                                           \
  {                                                                                                \
    framework, SCHEMA_ARRAY(struct schema_type, TYPES(SCHEMA_TYPE)),                               \
        SCHEMA_ARRAY(struct schema_field, FIELDS(SCHEMA_FIELD))                                    \
  }

struct schema {
  const char *framework;
  const struct schema_type *types; /* the first is the one that no table may lack */
  size_t type_count;
  const struct schema_field *fields;
  size_t field_count;
};
