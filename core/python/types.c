#include "python/types.h"

#include "base/array.h"
#include "base/numbers.h"
#include "python/fields.h"

#include <string.h>

enum { METACLASS_LIMIT = 8, LINEAGE_LIMIT = 64, SLOT_LIMIT = 256, INSTANCE_SIZE_LIMIT = 1 << 20 };

static const uint64_t IS_HEAP_TYPE = 1 << 9;
static const struct python_type INVALID = {.kind = PYTHON_INVALID, .whole_name = "", .name = ""};

static const struct {
  int bit; /* of a type's flags */
  enum python_kind kind;
} KINDS_BY_FLAG[] = {
    {24, PYTHON_INT},    {25, PYTHON_LIST}, {26, PYTHON_TUPLE},     {27, PYTHON_BYTES},
    {28, PYTHON_STRING}, {29, PYTHON_DICT}, {30, PYTHON_EXCEPTION}, {31, PYTHON_CLASS},
};

static const struct {
  const char *name;
  enum python_kind kind;
} KINDS_BY_NAME[] = {
    {"NoneType", PYTHON_NONE},
    {"bool", PYTHON_BOOL},
    {"float", PYTHON_FLOAT},
    {"complex", PYTHON_COMPLEX},
    {"collections.deque", PYTHON_DEQUE},
    {"set", PYTHON_SET},
    {"frozenset", PYTHON_SET},
    {"frozendict", PYTHON_DICT},
    {"cell", PYTHON_CELL},
    {"weakref.ReferenceType", PYTHON_WEAK_REFERENCE},
    {"function", PYTHON_FUNCTION},
    {"generator", PYTHON_GENERATOR},
    {"coroutine", PYTHON_GENERATOR},
    {"async_generator", PYTHON_GENERATOR},
    {"code", PYTHON_CODE},
    {"frame", PYTHON_FRAME},
    {"traceback", PYTHON_TRACEBACK},
    {"module", PYTHON_MODULE},
};

static bool leads_to_metatype(struct python *python, uint64_t address) {
  for (int i = 0; i < METACLASS_LIMIT && address; i++) {
    address = python_read_field(python, address, F_OBJECT_TYPE);
    if (address == python->metatype)
      return true;
  }
  return false;
}

/* A class that is written in Python may take a built-in's name, but not one with a dot. */
static bool is_built_in(const struct python_type *type) {
  return !(type->flags & IS_HEAP_TYPE) || type->name != type->whole_name;
}

static enum python_kind kind_of(const struct python_type *type) {
  for (size_t i = 0; i < type->lineage_count; i++)
    for (size_t k = 0; k < COUNT_OF(KINDS_BY_NAME) && is_built_in(type->lineage[i]); k++)
      if (string_equals(type->lineage[i]->whole_name, KINDS_BY_NAME[k].name))
        return KINDS_BY_NAME[k].kind;
  for (size_t k = 0; k < COUNT_OF(KINDS_BY_FLAG); k++)
    if (type->flags >> KINDS_BY_FLAG[k].bit & 1)
      return KINDS_BY_FLAG[k].kind;
  return PYTHON_OTHER;
}

static void read_slots(struct python *python, struct python_type *type) {
  enum { HOLDS_OBJECT = 6, HOLDS_OBJECT_OR_NOTHING = 16 };
  struct array slots = array_create(python->cache->arena, sizeof(struct python_slot));
  uint64_t member = python_read_field(python, type->address, F_TYPE_MEMBERS);
  for (int i = 0; i < SLOT_LIMIT; i++, member += python_size_of(python, T_MEMBER)) {
    uint64_t name = python_read_field(python, member, F_MEMBER_NAME);
    if (!name)
      break;
    uint64_t kind = python_read_field(python, member, F_MEMBER_KIND);
    if (kind != HOLDS_OBJECT && kind != HOLDS_OBJECT_OR_NOTHING)
      continue;
    struct python_slot slot = {.name = python_read_name(python, name),
                               .offset = python_read_field(python, member, F_MEMBER_OFFSET)};
    if (slot.name && slot.offset < INSTANCE_SIZE_LIMIT)
      array_append(&slots, &slot, 1);
  }
  type->slots = slots.items;
  type->slot_count = slots.count;
}

/* Reads all but what depends on its bases, so that a cycle of bases leads to no recursion. */
static struct python_type *read_without_bases(struct python *python, uint64_t address) {
  struct python_type *type = address_map_get_pointer(&python->cache->types, address);
  if (type || address % WORD != 0 || !leads_to_metatype(python, address))
    return type;
  const char *name = python_read_name(python, python_read_field(python, address, F_TYPE_NAME));
  if (!name) /* it is in a library's file, which may be missing */
    name = "?";
  const char *dot = strrchr(name, '.');
  type = ARENA_NEW(python->cache->arena, struct python_type, 1);
  *type = (struct python_type){
      .address = address,
      .whole_name = name,
      .name = dot && dot[1] ? dot + 1 : name,
      .flags = python_read_field(python, address, F_TYPE_FLAGS),
      .instance_size =
          MIN(python_read_field(python, address, F_TYPE_BASIC_SIZE), INSTANCE_SIZE_LIMIT)};
  read_slots(python, type);
  address_map_put_pointer(&python->cache->types, address, type);
  return type;
}

static void read_lineage(struct python *python, struct python_type *type) {
  uint64_t order = python_read_field(python, type->address, F_TYPE_ORDER);
  size_t count = MIN(python_read_field(python, order, F_OBJECT_SIZE), LINEAGE_LIMIT);
  type->lineage = ARENA_NEW(python->cache->arena, const struct python_type *, count + 1);
  type->lineage[type->lineage_count++] = type;
  for (size_t i = 0; i < count; i++) {
    uint64_t address =
        python_read_word(python, python_address(python, order, F_TUPLE_ITEMS) + i * WORD);
    const struct python_type *base = read_without_bases(python, address);
    if (base && base != type)
      type->lineage[type->lineage_count++] = base;
  }
}

const struct python_type *python_type_at(struct python *python, uint64_t address) {
  struct python_type *type = read_without_bases(python, address);
  if (!type)
    return &INVALID;
  if (!type->lineage) {
    read_lineage(python, type);
    type->kind = kind_of(type);
    type->is_ordered_dict = python_type_is_a(type, "collections.OrderedDict");
  }
  return type;
}

/* The upper half of the count holds flags in later releases. Without the GIL there are two counts,
 * and the shared one has two flags below it. */
static bool is_referred_to(struct python *python, uint64_t object) {
  return (uint32_t)python_read_field(python, object, F_OBJECT_REFERENCES) != 0 ||
         python_read_field(python, object, F_OBJECT_SHARED_REFERENCES) >> 2 != 0;
}

const struct python_type *python_type_of(struct python *python, uint64_t object) {
  if (object % WORD != 0 || !is_referred_to(python, object))
    return &INVALID;
  return python_type_at(python, python_read_field(python, object, F_OBJECT_TYPE));
}

bool python_type_is_a(const struct python_type *type, const char *whole_name) {
  for (size_t i = 0; i < type->lineage_count; i++)
    if (string_equals(type->lineage[i]->whole_name, whole_name))
      return true;
  return false;
}

uint64_t python_body_of(const struct python *python, uint64_t object) {
  return object + python_size_of(python, T_OBJECT);
}
