/* A schema names the classes and members of a framework that an adapter reads. It holds no offsets:
 * a layout (layout.h) supplies those for each build. */
#pragma once

#include <stddef.h>

struct schema_type {
  const char *name;   /* as C++ spells it */
  const char *group;  /* if a group's headers do not compile, the table is made without its types */
  const char *header; /* a release that lacks this header lacks the type */
  /* For a type that has no usable header or name: its definition, in namespace `tensorloupe`. */
  const char *definition;
};

struct schema_field {
  const char *key;  /* its name in stored tables, so it must never change */
  int type;         /* the position in the schema of the type that it belongs to */
  const char *path; /* from that type to the member, as type_find_member takes it */
};

struct schema {
  const char *framework;           /* the start of its tables' file names */
  const struct schema_type *types; /* the first is the one that no table may lack */
  size_t type_count;
  const struct schema_field *fields;
  size_t field_count;
};

/* An adapter lists its types and its fields in two X macros:
 *
 *   #define MY_TYPES(X)  X(id, name, group, header, definition) ...
 *   #define MY_FIELDS(X) X(id, id of its type, path) ...
 *
 * `enum { MY_TYPES(SCHEMA_TYPE_ID) }` then declares T_id for each type, and SCHEMA_FIELD_ID
 * likewise declares F_id. `SCHEMA("my", MY_TYPES, MY_FIELDS)` initialises the struct schema that
 * these index. */
#define SCHEMA_TYPE_ID(id, ...) T_##id,
#define SCHEMA_FIELD_ID(id, ...) F_##id,

#define SCHEMA_TYPE(ID, NAME, GROUP, HEADER, DEFINITION)                                           \
  {.name = (NAME), .group = (GROUP), .header = (HEADER), .definition = (DEFINITION)},
#define SCHEMA_FIELD(ID, TYPE, PATH) {.key = #ID, .type = T_##TYPE, .path = (PATH)},
#define SCHEMA_TYPES(TYPES) ((const struct schema_type[]){TYPES(SCHEMA_TYPE)})
#define SCHEMA_FIELDS(FIELDS) ((const struct schema_field[]){FIELDS(SCHEMA_FIELD)})
#define SCHEMA(NAME, TYPES, FIELDS)                                                                \
  {                                                                                                \
    .framework = (NAME), .types = SCHEMA_TYPES(TYPES),                                             \
    .type_count = sizeof SCHEMA_TYPES(TYPES) / sizeof(struct schema_type),                         \
    .fields = SCHEMA_FIELDS(FIELDS),                                                               \
    .field_count = sizeof SCHEMA_FIELDS(FIELDS) / sizeof(struct schema_field),                     \
  }
