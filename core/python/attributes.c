#include "python/attributes.h"

#include "base/numbers.h"
#include "python/containers.h"
#include "python/dicts.h"
#include "python/fields.h"
#include "python/strings.h"
#include "python/types.h"

#include <string.h>

enum { HAS_INLINE_VALUES = 1 << 2, HAS_MANAGED_DICT = 1 << 4 };

/* An object has a dict, or values whose keys its type keeps, or neither. */
struct store {
  uint64_t dict, values;
};

/* Where CPython keeps these is given only by its macros, so the numbers are here. */
static struct store find_managed(struct python *python, uint64_t object,
                                 const struct python_type *type) {
  bool is_free_threaded = python_has(python, F_OBJECT_SHARED_REFERENCES);
  uint64_t word = python_read_word(python, object - (is_free_threaded ? WORD : 3 * WORD));
  if (python->minor == 11 && !word)
    return (struct store){.values = python_read_word(python, object - 4 * (uint64_t)WORD)};
  if (python->minor == 12 && word % 2 == 1)
    return (struct store){.values = word + 1};
  if (python->minor >= 13 && (type->flags & HAS_INLINE_VALUES)) {
    uint64_t values =
        python->minor == 13 ? python_body_of(python, object) : object + type->instance_size;
    if (python_read_field(python, values, F_VALUES_ARE_VALID))
      return (struct store){.dict = word, .values = values};
  }
  return (struct store){.dict = word};
}

static struct store find_store(struct python *python, uint64_t object,
                               const struct python_type *type) {
  if (python->minor >= 11 && (type->flags & HAS_MANAGED_DICT))
    return find_managed(python, object, type);
  int64_t offset = python_read_signed(python, type->address, F_TYPE_DICT_OFFSET);
  if (offset == 0)
    return (struct store){0};
  uint64_t from = object;
  if (offset < 0) { /* from the end of its items */
    int64_t count = python_read_signed(python, object, F_OBJECT_SIZE);
    uint64_t size =
        type->instance_size + (count < 0 ? 0 - (uint64_t)count : (uint64_t)count) *
                                  python_read_field(python, type->address, F_TYPE_ITEM_SIZE);
    from += size + padding_to_multiple(size, WORD);
  }
  return (struct store){.dict = python_read_word(python, from + (uint64_t)offset)};
}

uint64_t python_instance_dict(struct python *python, uint64_t object) {
  uint64_t dict = find_store(python, object, python_type_of(python, object)).dict;
  return python_kind_of(python, dict) == PYTHON_DICT ? dict : 0;
}

struct naming_keys {
  struct python *python;
  python_attribute_visitor *visit;
  void *context;
};

static bool visit_named(void *context, uint64_t key, uint64_t value) {
  const struct naming_keys *naming = context;
  const char *name = python_text(naming->python, key);
  return !name || naming->visit(naming->context, name, value);
}

static bool each_slot(struct python *python, uint64_t object, const struct python_type *type,
                      python_attribute_visitor *visit, void *context) {
  for (size_t i = 0; i < type->lineage_count; i++) {
    const struct python_type *owner = type->lineage[i];
    for (size_t s = 0; s < owner->slot_count; s++) {
      uint64_t value = python_read_word(python, object + owner->slots[s].offset);
      if (value && !visit(context, owner->slots[s].name, value))
        return false;
    }
  }
  return true;
}

static bool each_in_store(struct python *python, uint64_t object, const struct python_type *type,
                          python_attribute_visitor *visit, void *context) {
  struct naming_keys naming = {.python = python, .visit = visit, .context = context};
  struct store store = find_store(python, object, type);
  if (store.values) {
    uint64_t keys = python_read_field(python, type->address, F_TYPE_SHARED_KEYS);
    return python_visit_split(python, keys, store.values, visit_named, &naming) != VISIT_STOPPED;
  }
  return python_kind_of(python, store.dict) != PYTHON_DICT ||
         python_visit_dict(python, store.dict, visit_named, &naming) != VISIT_STOPPED;
}

bool python_each_attribute(struct python *python, uint64_t object, python_attribute_visitor *visit,
                           void *context) {
  const struct python_type *type = python_type_of(python, object);
  return each_slot(python, object, type, visit, context) &&
         each_in_store(python, object, type, visit, context);
}

struct search {
  const char *name;
  uint64_t found;
};

static bool skip_to_name(void *context, const char *name, uint64_t value) {
  struct search *search = context;
  if (string_equals(name, search->name))
    search->found = value;
  return !search->found;
}

uint64_t python_stored(struct python *python, uint64_t object, const char *name) {
  struct search search = {.name = name};
  python_each_attribute(python, object, skip_to_name, &search);
  return search.found;
}

uint64_t python_contents_of(struct python *python, uint64_t object) {
  const struct python_type *type = python_type_of(python, object);
  if (!python_type_is_a(type, "UserDict") && !python_type_is_a(type, "UserList"))
    return 0;
  uint64_t data = python_stored(python, object, "data");
  return python_is_container(python_kind_of(python, data)) ? data : 0;
}

uint64_t python_container_in(struct python *python, uint64_t object) {
  uint64_t contents = python_contents_of(python, object);
  return contents ? contents : object;
}

/* A class's dict has hundreds of names, and the same few are asked for about every instance. The
 * answers are kept under a hash of the question. */
struct class_answer {
  const struct python_type *type;
  const char *name;
  uint64_t value;
};

static uint64_t class_attribute(struct python *python, const struct python_type *type,
                                const char *name) {
  uint64_t question = string_hash(STRING_HASH_SEED ^ type->address, name, strlen(name));
  struct class_answer *answer = address_map_get_pointer(&python->cache->class_answers, question);
  if (answer && answer->type == type && string_equals(answer->name, name))
    return answer->value;
  struct arena *arena = python->cache->arena;
  answer = ARENA_NEW(arena, struct class_answer, 1);
  *answer = (struct class_answer){
      .type = type,
      .name = arena_format(arena, "%s", name),
      .value =
          python_dict_get(python, python_read_field(python, type->address, F_TYPE_DICT), name)};
  address_map_put_pointer(&python->cache->class_answers, question, answer);
  return answer->value;
}

static uint64_t inherited(struct python *python, const struct python_type *type, const char *name) {
  uint64_t value = 0;
  for (size_t i = 0; i < type->lineage_count && !value; i++)
    value = class_attribute(python, type->lineage[i], name);
  return value;
}

const struct python_type *python_class_defining(struct python *python,
                                                const struct python_type *type, const char *name) {
  for (size_t i = 0; i < type->lineage_count; i++)
    if (class_attribute(python, type->lineage[i], name))
      return type->lineage[i];
  return NULL;
}

const char *python_function_name(struct python *python, uint64_t function) {
  if (python_kind_of(python, function) != PYTHON_FUNCTION)
    return NULL;
  return python_text(python, python_read_field(python, function, F_FUNCTION_NAME));
}

uint64_t python_field_names(struct python *python, uint64_t object) {
  const struct python_type *type = python_type_of(python, object);
  uint64_t names = type->kind == PYTHON_TUPLE ? inherited(python, type, "_fields") : 0;
  bool fits = python_kind_of(python, names) == PYTHON_TUPLE &&
              python_length(python, names) == python_length(python, object);
  return fits ? names : 0;
}

static uint64_t tuple_field(struct python *python, uint64_t object, const char *name) {
  enum { FIELD_LIMIT = 1024 };
  uint64_t names = python_field_names(python, object);
  for (uint64_t i = 0; i < MIN(python_length(python, names), FIELD_LIMIT); i++)
    if (string_equals(python_text(python, python_item_at(python, names, i)), name))
      return python_item_at(python, object, i);
  return 0;
}

static bool has_method(struct python *python, uint64_t descriptor, enum python_field method) {
  return python_read_field(python, python_type_of(python, descriptor)->address, method) != 0;
}

static enum python_lookup give(uint64_t found, uint64_t *value) {
  *value = found;
  return found ? LOOKUP_FOUND : LOOKUP_ABSENT;
}

static enum python_lookup give_unless_descriptor(struct python *python, uint64_t found,
                                                 uint64_t *value) {
  return has_method(python, found, F_TYPE_GETTER) ? LOOKUP_COMPUTED : give(found, value);
}

enum python_lookup python_look_up(struct python *python, uint64_t object, const char *name,
                                  uint64_t *value) {
  const struct python_type *type = python_type_of(python, object);
  if (type->kind == PYTHON_CELL && string_equals(name, "cell_contents"))
    return give(python_referent(python, object), value);
  if (type->kind == PYTHON_CLASS)
    return give_unless_descriptor(python, inherited(python, python_type_at(python, object), name),
                                  value);

  /* A descriptor that can be set goes before the instance's own attributes. Those of slots and of
   * named tuples only fetch what is stored. */
  uint64_t of_class = inherited(python, type, name);
  const char *descriptor = python_type_of(python, of_class)->name;
  if (string_equals(descriptor, "_tuplegetter"))
    return give(tuple_field(python, object, name), value);
  bool is_slot = string_equals(descriptor, "member_descriptor");
  if (!is_slot && has_method(python, of_class, F_TYPE_SETTER))
    return LOOKUP_COMPUTED;
  struct search search = {.name = name};
  if (is_slot || !of_class) /* from 3.12, a built-in type keeps its descriptors elsewhere */
    each_slot(python, object, type, skip_to_name, &search);
  if (!search.found && !is_slot)
    each_in_store(python, object, type, skip_to_name, &search);
  if (search.found || is_slot)
    return give(search.found, value);
  return give_unless_descriptor(python, of_class, value);
}
