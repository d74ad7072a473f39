/* A layout gives the offsets, sizes and enumerators behind a schema's names, for one build. A table
 * is the same information as JSON, which is how it is stored; docs/design.md gives the format. */
#pragma once

#include "base/json.h"
#include "base/numbers.h"
#include "layout/schema.h"
#include "program/values.h"

#include <string.h>

enum { LAYOUT_FORMAT = 1 };

struct layout_field {
  uint32_t bit_offset;
  uint32_t bit_size; /* 0 if this build has no such field */
};

struct layout_type {
  uint64_t size;            /* in bytes; 0 if this build has no such type */
  const char **enumerators; /* indexed by value: its first name, or null if it has none */
  int enumerator_count;
};

/* Both arrays are in the order of the schema. */
struct layout {
  struct layout_field *fields;
  struct layout_type *types;
};

/* Returns an empty table, which the caller releases with json_object_put. */
json_object *layout_table_create(void);

/* Enters into `table` each of the schema's types and fields that the debugger has a complete type
 * for, replacing earlier entries for them. Other entries stay as they are. */
void layout_table_describe(json_object *table, struct program *program,
                           const struct schema *schema);

/* Whether `whole` has every size, field and enum of `table`, and says the same of each. */
bool layout_table_is_part_of(json_object *table, json_object *whole);

/* Appends `table` to `text` as JSON with one entry on each line, so that tables can be diffed. */
void layout_table_write(json_object *table, struct text *text);

/* Returns the top-level string `key`, which belongs to `table`, or null if there is none. */
const char *layout_table_string(json_object *table, const char *key);

/* Makes a layout in `arena` that does not refer to `table` afterwards. It cannot fail: an entry
 * that is missing or malformed gets the size 0. */
struct layout *layout_create(struct arena *arena, const struct schema *schema, json_object *table);

/* Finds the member at `path` (see type_find_member) in one of the debugger's types. Returns false,
 * without setting an error, if `type` is incomplete or has no such member. */
bool layout_field_in(struct program *program, struct type *type, const char *path,
                     struct layout_field *field);

/* Reads `field` of the object at `object` as an unsigned number. Of a field wider than a word, such
 * as a smart pointer, reads the first word. A failed read sets the request's error and gives 0. */
uint64_t layout_field_read(struct program *program, struct layout_field field, uint64_t object);

/* The same for a copy of the object, which has a word to spare after the field. */
static inline uint64_t layout_field_extract(struct layout_field field,
                                            const unsigned char *object) {
  uint64_t word;
  memcpy(&word, object + field.bit_offset / 8, sizeof word);
  return low_bits(word >> field.bit_offset % 8, field.bit_size);
}

/* The same for an object in any space. Its type is not used. */
uint64_t layout_field_read_value(struct program *program, struct layout_field field,
                                 struct value object);

/* Returns the name of `value`, which belongs to the layout, or null if the enum has none. */
const char *layout_enumerator_name(const struct layout_type *type, int64_t value);

/* Returns the value of the enumerator `name`, or -1 if the enum has none. */
int layout_enumerator_value(const struct layout_type *type, const char *name);
