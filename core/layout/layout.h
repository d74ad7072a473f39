/* A schema's names, resolved for one build. A table is the same thing as JSON. */
#pragma once

#include "base/json.h"
#include "layout/schema.h"
#include "target/types.h"

enum { LAYOUT_FORMAT = 1 };

struct layout_field {
  uint32_t bit_offset, bit_size; /* the size is 0 if this build has no such field */
};

struct layout_type {
  uint64_t size;
  const char **enumerators; /* by value; of several names for a value, the first */
  int enumerator_count;
};

struct layout {
  struct layout_field *fields;
  struct layout_type *types;
};

json_object *layout_table_create(void);

/* Enters into `table` whatever the host has complete types for, replacing what was there. */
void layout_table_describe(json_object *table, struct target *target, const struct schema *schema);

/* One entry to a line, so that two tables can be compared. */
void layout_table_write(json_object *table, struct text *text);

/* Null if `table` has no such string. */
const char *layout_table_string(json_object *table, const char *key);

/* What the table lacks, or has in a wrong form, is absent from the layout. */
struct layout *layout_create(struct arena *arena, const struct schema *schema, json_object *table);

/* False if `type` is incomplete or lacks the field. */
bool layout_field_in(struct target *target, struct type *type, const char *path,
                     struct layout_field *field);

/* Of a field wider than a word, such as a smart pointer, reads the first word. */
uint64_t layout_field_read(struct target *target, struct layout_field field, uint64_t object);

/* Null, or -1, if there is no such enumerator. */
const char *layout_enumerator_name(const struct layout_type *type, int64_t value);
int layout_enumerator_value(const struct layout_type *type, const char *name);
