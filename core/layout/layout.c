#include "layout/layout.h"

#include "base/numbers.h"

#include <string.h>

enum {
  ENUMERATOR_LIMIT = 1024,
  NUMBER_LIMIT = 1 << 20, /* a table's offsets and sizes are below this */
  WORD_BITS = 64,
};

enum section { SIZES, FIELDS, ENUMS };
static const char *const SECTIONS[] = {[SIZES] = "sizes", [FIELDS] = "fields", [ENUMS] = "enums"};

json_object *layout_table_create(void) {
  json_object *table = json_object_new_object();
  json_object_object_add(table, "format", json_object_new_int(LAYOUT_FORMAT));
  return table;
}

static json_object *entry_of(json_object *table, enum section section, const char *key) {
  return json_object_object_get(json_object_object_get(table, SECTIONS[section]), key);
}

static void set_entry(json_object *table, enum section section, const char *key,
                      json_object *value) {
  json_object *entries = json_object_object_get(table, SECTIONS[section]);
  if (!json_object_is_type(entries, json_type_object)) {
    entries = json_object_new_object();
    json_object_object_add(table, SECTIONS[section], entries);
  }
  if (value)
    json_object_object_add(entries, key, value);
  else
    json_object_object_del(entries, key);
}

bool layout_table_is_part_of(json_object *table, json_object *whole) {
  for (enum section section = SIZES; section <= ENUMS; section++) {
    json_object *entries = json_object_object_get(table, SECTIONS[section]);
    if (!json_object_is_type(entries, json_type_object))
      return false;
    json_object_object_foreach (entries, key, value) {
      if (!json_object_equal(value, entry_of(whole, section, key)))
        return false;
    }
  }
  return true;
}

static json_object *describe_enum(struct program *program, struct type *type) {
  json_object *names = json_object_new_array();
  const struct member *members = type_members(program, type);
  for (uint32_t i = 0; i < type->member_count; i++) {
    size_t value = (size_t)members[i].position;
    if (value < ENUMERATOR_LIMIT && !json_object_array_get_idx(names, value))
      json_object_array_put_idx(names, value, json_string(members[i].name));
  }
  return names;
}

bool layout_field_in(struct program *program, struct type *type, const char *path,
                     struct layout_field *field) {
  struct member member;
  if (!type_find_member(program, type, path, &member))
    return false;
  uint64_t size = type_from_handle(program, member.type)->size;
  field->bit_offset = (uint32_t)member.position;
  if (member.bit_size)
    field->bit_size = member.bit_size;
  else if (size)
    field->bit_size = 8 * (uint32_t)size;
  else /* A member of incomplete type is a class, of which only the first word is ever read. */
    field->bit_size = WORD_BITS;
  return true;
}

/* Enters the fields of `type`, which is the schema's `type_id`. A path may fail only because a type
 * along it is incomplete, so an earlier entry is never removed. */
static void describe_fields(json_object *table, struct program *program,
                            const struct schema *schema, int type_id, struct type *type) {
  for (size_t f = 0; f < schema->field_count; f++) {
    const struct schema_field *wanted = &schema->fields[f];
    struct layout_field field;
    if (wanted->type != type_id || !layout_field_in(program, type, wanted->path, &field))
      continue;
    int64_t pair[] = {field.bit_offset, field.bit_size};
    set_entry(table, FIELDS, wanted->key, json_integers(pair, COUNT_OF(pair)));
  }
}

void layout_table_describe(json_object *table, struct program *program,
                           const struct schema *schema) {
  for (size_t t = 0; t < schema->type_count; t++) {
    const char *name = schema->types[t].name;
    struct type *type = type_find(program, name);
    if (type->size == 0 || type->member_count == 0)
      continue;
    if (type->kind == TL_TYPE_ENUM)
      set_entry(table, ENUMS, name, describe_enum(program, type));
    set_entry(table, SIZES, name, json_object_new_uint64(type->size));
    describe_fields(table, program, schema, (int)t, type);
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

static const char *string_or_null(json_object *value) {
  return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

const char *layout_table_string(json_object *table, const char *key) {
  return string_or_null(json_object_object_get(table, key));
}

static size_t array_length(json_object *array) {
  return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* Tables come from the user's cache too, so their numbers are checked. */
static bool parse_number(json_object *json, uint32_t *number) {
  if (!json_object_is_type(json, json_type_int))
    return false;
  int64_t value = json_object_get_int64(json);
  if (value < 0 || value >= NUMBER_LIMIT)
    return false;
  *number = (uint32_t)value;
  return true;
}

static struct layout_field parse_field(json_object *pair) {
  struct layout_field field;
  if (array_length(pair) == 2 &&
      parse_number(json_object_array_get_idx(pair, 0), &field.bit_offset) &&
      parse_number(json_object_array_get_idx(pair, 1), &field.bit_size))
    return field;
  return (struct layout_field){0};
}

static struct layout_type parse_type(struct arena *arena, json_object *table, const char *name) {
  struct layout_type type = {0};
  uint32_t size;
  if (parse_number(entry_of(table, SIZES, name), &size))
    type.size = size;
  json_object *names = entry_of(table, ENUMS, name);
  type.enumerator_count = (int)MIN(array_length(names), ENUMERATOR_LIMIT);
  type.enumerators = ARENA_NEW(arena, const char *, (size_t)type.enumerator_count);
  for (int i = 0; i < type.enumerator_count; i++) {
    const char *enumerator = string_or_null(json_object_array_get_idx(names, (size_t)i));
    if (enumerator)
      type.enumerators[i] = string_printable(arena, enumerator);
  }
  return type;
}

struct layout *layout_create(struct arena *arena, const struct schema *schema, json_object *table) {
  struct layout *layout = ARENA_NEW(arena, struct layout, 1);
  layout->fields = ARENA_NEW(arena, struct layout_field, schema->field_count);
  layout->types = ARENA_NEW(arena, struct layout_type, schema->type_count);
  for (size_t f = 0; f < schema->field_count; f++)
    layout->fields[f] = parse_field(entry_of(table, FIELDS, schema->fields[f].key));
  for (size_t t = 0; t < schema->type_count; t++)
    layout->types[t] = parse_type(arena, table, schema->types[t].name);
  return layout;
}

static uint64_t read_field(struct space *space, struct request *request, struct layout_field field,
                           uint64_t object) {
  unsigned shift = field.bit_offset % 8;
  unsigned width = MIN(field.bit_size, WORD_BITS);
  uint64_t bits =
      space_read_unsigned(space, request, object + field.bit_offset / 8, (shift + width + 7) / 8);
  return low_bits(bits >> shift, width);
}

uint64_t layout_field_read(struct program *program, struct layout_field field, uint64_t object) {
  return read_field(program->memory, program->request, field, object);
}

uint64_t layout_field_read_value(struct program *program, struct layout_field field,
                                 struct value object) {
  return read_field(object.space, program->request, field, object.address);
}

const char *layout_enumerator_name(const struct layout_type *type, int64_t value) {
  return value >= 0 && value < type->enumerator_count ? type->enumerators[value] : NULL;
}

int layout_enumerator_value(const struct layout_type *type, const char *name) {
  for (int i = 0; i < type->enumerator_count; i++) {
    const char *candidate = type->enumerators[i];
    /* A census asks this many times for each tensor, and the first letter spares most calls. */
    if (candidate && candidate[0] == name[0] && string_equals(candidate, name))
      return i;
  }
  return -1;
}
