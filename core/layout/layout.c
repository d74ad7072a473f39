#include "layout/layout.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <string.h>

enum { ENUMERATOR_LIMIT = 1024, BIT_LIMIT = 1 << 20 };

static const char *const SECTIONS[] = {"sizes", "fields", "enums"};
enum { SIZES, FIELDS, ENUMS };

json_object *layout_table_create(void) {
  json_object *table = json_object_new_object();
  json_object_object_add(table, "format", json_object_new_int(LAYOUT_FORMAT));
  return table;
}

static json_object *entry_of(json_object *table, int section, const char *key) {
  return json_object_object_get(json_object_object_get(table, SECTIONS[section]), key);
}

static void enter(json_object *table, int section, const char *key, json_object *value) {
  json_object *entries = json_object_object_get(table, SECTIONS[section]);
  if (!json_object_is_type(entries, json_type_object))
    json_object_object_add(table, SECTIONS[section], entries = json_object_new_object());
  if (value)
    json_object_object_add(entries, key, value);
  else
    json_object_object_del(entries, key);
}

static json_object *describe_enum(struct target *target, struct type *type) {
  json_object *names = json_object_new_array();
  const struct member *members = type_members(target, type);
  for (uint32_t i = 0; i < type->member_count; i++) {
    size_t value = (size_t)members[i].position;
    if (value < ENUMERATOR_LIMIT && !json_object_array_get_idx(names, value))
      json_object_array_put_idx(names, value, json_string(members[i].name));
  }
  return names;
}

bool layout_field_in(struct target *target, struct type *type, const char *path,
                     struct layout_field *field) {
  struct member member;
  if (!type_find_member(target, type, path, &member))
    return false;
  uint64_t size = type_from_handle(target, member.type)->size;
  /* A member's own type may be incomplete. Such members are classes whose first word is read. */
  *field = (struct layout_field){(uint32_t)member.position, member.bit_size ? member.bit_size
                                                            : size          ? 8 * (uint32_t)size
                                                                            : 64};
  return true;
}

void layout_table_describe(json_object *table, struct target *target, const struct schema *schema) {
  for (size_t t = 0; t < schema->type_count; t++) {
    const char *name = schema->types[t].name;
    struct type *type = type_find(target, name);
    if (type->size == 0 || type->member_count == 0)
      continue;
    if (type->kind == TL_TYPE_ENUM)
      enter(table, ENUMS, name, describe_enum(target, type));
    enter(table, SIZES, name, json_object_new_uint64(type->size));
    for (size_t f = 0; f < schema->field_count; f++) {
      const struct schema_field *wanted = &schema->fields[f];
      struct layout_field field;
      /* A path may fail only because a type along it is incomplete, so an entry is never removed.
       */
      if (wanted->type == (int)t && layout_field_in(target, type, wanted->path, &field))
        enter(table, FIELDS, wanted->key,
              json_integers((int64_t[]){field.bit_offset, field.bit_size}, 2));
    }
  }
}

static void write_object(json_object *object, struct text *text, size_t indent) {
  const char *separator = "{\n";
  json_object_object_foreach (object, key, value) {
    text_add(text, separator);
    text_repeat(text, ' ', indent + 1);
    text_format(text, "\"%s\": ", key);
    if (json_object_is_type(value, json_type_object) && json_object_object_length(value) > 0)
      write_object(value, text, indent + 1);
    else
      text_add_json(text, value);
    separator = ",\n";
  }
  text_format(text, "\n%*s}", (int)indent, "");
}

void layout_table_write(json_object *table, struct text *text) {
  write_object(table, text, 0);
  text_add(text, "\n");
}

static const char *string_of(json_object *value) {
  return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

const char *layout_table_string(json_object *table, const char *key) {
  return string_of(json_object_object_get(table, key));
}

static size_t length_of(json_object *array) {
  return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static uint32_t bounded(json_object *number) {
  int64_t value = json_object_is_type(number, json_type_int) ? json_object_get_int64(number) : -1;
  return value >= 0 && value < BIT_LIMIT ? (uint32_t)value : BIT_LIMIT;
}

struct layout *layout_create(struct arena *arena, const struct schema *schema, json_object *table) {
  struct layout *layout = ARENA_NEW(arena, struct layout, 1);
  layout->fields = ARENA_NEW(arena, struct layout_field, schema->field_count);
  layout->types = ARENA_NEW(arena, struct layout_type, schema->type_count);
  for (size_t f = 0; f < schema->field_count; f++) {
    json_object *pair = entry_of(table, FIELDS, schema->fields[f].key);
    if (length_of(pair) != 2)
      continue;
    struct layout_field field = {bounded(json_object_array_get_idx(pair, 0)),
                                 bounded(json_object_array_get_idx(pair, 1))};
    if (field.bit_offset < BIT_LIMIT && field.bit_size < BIT_LIMIT)
      layout->fields[f] = field;
  }
  for (size_t t = 0; t < schema->type_count; t++) {
    struct layout_type *type = &layout->types[t];
    json_object *names = entry_of(table, ENUMS, schema->types[t].name);
    type->size = bounded(entry_of(table, SIZES, schema->types[t].name)) % BIT_LIMIT;
    type->enumerator_count = (int)MIN(length_of(names), ENUMERATOR_LIMIT);
    type->enumerators = ARENA_NEW(arena, const char *, (size_t)type->enumerator_count);
    for (int i = 0; i < type->enumerator_count; i++) {
      const char *name = string_of(json_object_array_get_idx(names, (size_t)i));
      type->enumerators[i] = name ? string_printable(arena, name) : NULL;
    }
  }
  return layout;
}

uint64_t layout_field_read(struct target *target, struct layout_field field, uint64_t object) {
  unsigned shift = field.bit_offset % 8, width = MIN(field.bit_size, 64);
  uint64_t bits = memory_unsigned(target, object + field.bit_offset / 8, (shift + width + 7) / 8);
  return low_bits(bits >> shift, width);
}

const char *layout_enumerator_name(const struct layout_type *type, int64_t value) {
  return value >= 0 && value < type->enumerator_count ? type->enumerators[value] : NULL;
}

int layout_enumerator_value(const struct layout_type *type, const char *name) {
  for (int i = 0; i < type->enumerator_count; i++)
    if (string_equals(type->enumerators[i], name))
      return i;
  return -1;
}
