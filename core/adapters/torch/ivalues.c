#include "adapters/torch/ivalues.h"

#include "adapters/torch/devices.h"
#include "adapters/torch/impl.h"
#include "adapters/torch/small.h"
#include "adapters/torch/string_keys.h"
#include "base/attempt.h"
#include "base/numbers.h"

#include <string.h>

enum { STRING_LIMIT = 4096, ENTRY_LIMIT = 1 << 20 };

static const char *tag_of(struct program *program, struct value value) {
  return torch_enum_name(program, T_IVALUE_TAG, torch_value_read(program, value, F_IVALUE_KIND));
}

/* ---- Lists and tuples */

static struct item read_list(struct program *program, uint64_t list) {
  rtti_require(program, list, "c10::detail::ListImpl");
  struct sequence items = torch_vector(program, torch_address(program, list, F_LIST_ITEMS),
                                       torch_size_of(program, T_IVALUE));
  items.read_element = torch_item_ivalue;
  return item_from_sequence(program, items);
}

static struct item read_tuple(struct program *program, uint64_t tuple) {
  rtti_require(program, tuple, "c10::ivalue::Tuple");
  /* A short tuple keeps its items inside, and any other in a vector. */
  struct sequence items = {.space = program->memory,
                           .first = torch_address(program, tuple, F_TUPLE_INLINE_ITEMS),
                           .step = torch_size_of(program, T_IVALUE),
                           .count = torch_read(program, tuple, F_TUPLE_INLINE_COUNT)};
  if (items.count == 0)
    items = torch_vector(program, torch_address(program, tuple, F_TUPLE_ITEMS), items.step);
  items.read_element = torch_item_ivalue;
  items.is_tuple = true;
  return item_from_sequence(program, items);
}

struct item torch_item_list(struct program *program, struct value value) {
  return read_list(program, value_word(program, value));
}

/* ---- Dicts */

static struct keyed_entry read_key(struct program *program, uint64_t key) {
  struct value value = value_untyped(program, key);
  const char *tag = tag_of(program, value);
  if (string_equals(tag, "String")) {
    uint64_t string = torch_read(program, key, F_IVALUE_PAYLOAD);
    rtti_require(program, string, "c10::ivalue::ConstantString");
    return torch_string_key(program, torch_address(program, string, F_STRING_CHARACTERS));
  }
  /* A container cannot be a key, and in a damaged dict it could lead back to this one. */
  bool is_plain = string_has_word("Int Double Bool ComplexDouble Device", tag, strlen(tag));
  return (struct keyed_entry){.key_kind = string_equals(tag, "Int") ? KEY_INTEGER : KEY_OTHER,
                              .key = is_plain ? torch_item_ivalue(program, value).text
                                              : arena_format(program->request->arena, "<%s>", tag)};
}

/* Its entries are linked in a ring, in the order in which they were added. */
static struct item read_dict(struct program *program, uint64_t dict) {
  struct request *request = program->request;
  rtti_require(program, dict, "c10::detail::DictImpl");
  torch_require_live(program, dict, "dict");
  uint64_t count = torch_read(program, dict, F_DICT_COUNT);
  uint64_t sentinel = torch_read(program, dict, F_DICT_SENTINEL);
  if (count > ENTRY_LIMIT)
    torch_invalid(program, "a dict of %" PRIu64 " entries, and the limit is %d", count,
                  ENTRY_LIMIT);
  struct array entries = array_create(request->arena, sizeof(struct keyed_entry));
  uint64_t previous = sentinel;
  uint64_t link = torch_read(program, sentinel, F_DICT_ENTRY_NEXT);
  while (link != sentinel && entries.count < count && request_keep_going(request, "reading", 0) &&
         torch_read(program, link, F_DICT_ENTRY_PREVIOUS) == previous) {
    struct keyed_entry entry = read_key(program, torch_address(program, link, F_DICT_ENTRY_KEY));
    entry.read = torch_item_ivalue;
    entry.address = torch_address(program, link, F_DICT_ENTRY_VALUE);
    array_append(&entries, &entry, 1);
    previous = link;
    link = torch_read(program, link, F_DICT_ENTRY_NEXT);
  }
  if (link != sentinel || entries.count != count)
    torch_invalid(program, "the dict at 0x%" PRIx64 " is damaged, or is being changed", dict);
  return item_from_keyed((struct keyed){
      .program = program, .kind = KEYED_DICT, .entries = entries.items, .count = entries.count});
}

struct item torch_item_dict(struct program *program, struct value value) {
  return read_dict(program, value_word(program, value));
}

/* ---- TorchScript's objects */

static uint64_t class_of(struct program *program, uint64_t object) {
  rtti_require(program, object, "c10::ivalue::Object");
  torch_require_live(program, object, "object");
  uint64_t class = torch_read(program, object, F_OBJECT_CLASS);
  rtti_require(program, class, "c10::ClassType");
  return class;
}

static const char *name_of(struct program *program, uint64_t class) {
  static const char COMMON_START[] = "__torch__.";
  if (!torch_read(program, class, F_CLASS_HAS_NAME))
    return "object";
  const char *name = memory_string(program, torch_read(program, class, F_CLASS_NAME), STRING_LIMIT);
  return string_starts_with(name, COMMON_START) ? name + strlen(COMMON_START) : name;
}

/* Whether it is a C++ class that has been registered with TorchScript. Its objects keep their state
 * in a capsule, as those of quantized layers do with their weights. */
static bool is_custom(const char *name) {
  return string_starts_with(name, "torch.classes.");
}

/* An object that cannot be read may have been a module, so it counts as one and gets its reason. */
static enum keyed_role role_of_object(struct program *program, uint64_t object) {
  struct attempt attempt = attempt_begin(program->request);
  uint64_t class = class_of(program, object);
  bool is_module = torch_read(program, class, F_CLASS_IS_MODULE);
  bool is_packed = !is_module && is_custom(name_of(program, class));
  if (!attempt_end(attempt, ERRORS_OF_MEMORY) || is_module)
    return KEYED_SUBMODULE;
  return is_packed ? KEYED_PACKED : KEYED_PLAIN;
}

static enum keyed_role role_of(struct program *program, uint64_t attribute, uint64_t slot) {
  const char *kind =
      torch_enum_name(program, T_ATTRIBUTE_KIND, torch_read(program, attribute, F_ATTRIBUTE_ROLE));
  if (string_equals(kind, "PARAMETER"))
    return KEYED_PARAMETER;
  if (string_equals(kind, "BUFFER"))
    return KEYED_BUFFER;
  if (!string_equals(tag_of(program, value_untyped(program, slot)), "Object"))
    return KEYED_PLAIN;
  return role_of_object(program, torch_read(program, slot, F_IVALUE_PAYLOAD));
}

struct item torch_read_object(struct program *program, uint64_t object) {
  struct request *request = program->request;
  uint64_t class = class_of(program, object);
  const char *name = name_of(program, class);
  if (is_custom(name))
    return item_from_text(arena_format(request->arena, "<opaque: a %s>", name));
  struct sequence attributes =
      torch_vector(program, torch_address(program, class, F_CLASS_ATTRIBUTES),
                   torch_size_of(program, T_ATTRIBUTE));
  struct sequence slots = torch_vector(program, torch_address(program, object, F_OBJECT_SLOTS),
                                       torch_size_of(program, T_IVALUE));
  /* Objects share a class, which gains an attribute as soon as one of them does. */
  uint64_t count = MIN(attributes.count, slots.count);
  if (count > ENTRY_LIMIT)
    torch_invalid(program, "an object of %" PRIu64 " attributes", count);
  struct array entries = array_create(request->arena, sizeof(struct keyed_entry));
  for (uint64_t i = 0; i < count && request_ok(request); i++) {
    uint64_t attribute = attributes.first + i * attributes.step;
    struct keyed_entry entry =
        torch_string_key(program, torch_address(program, attribute, F_ATTRIBUTE_NAME));
    entry.read = torch_item_ivalue;
    entry.address = slots.first + i * slots.step;
    entry.role = role_of(program, attribute, entry.address);
    array_append(&entries, &entry, 1);
  }
  return item_from_keyed((struct keyed){
      .program = program,
      .kind = torch_read(program, class, F_CLASS_IS_MODULE) ? KEYED_MODULE : KEYED_OBJECT,
      .class_name = name,
      .object = object,
      .entries = entries.items,
      .count = entries.count});
}

struct item torch_item_object(struct program *program, struct value value) {
  uint64_t object = value_word(program, value);
  return object ? torch_read_object(program, object) : item_from_text("<null>");
}

/* ---- Any kind */

struct item torch_item_ivalue(struct program *program, struct value value) {
  const char *tag = tag_of(program, value);
  struct value payload = torch_value_member(program, value, F_IVALUE_PAYLOAD);
  uint64_t object = value_word(program, payload); /* for the kinds that are held by pointer */
  if (string_equals(tag, "None"))
    return item_from_text("None");
  if (string_equals(tag, "Int"))
    return torch_number_at(program, "int64", payload);
  if (string_equals(tag, "UInt"))
    return torch_number_at(program, "uint64", payload);
  if (string_equals(tag, "Double"))
    return torch_number_at(program, "float64", payload);
  if (string_equals(tag, "Bool"))
    return torch_number_at(program, "bool", payload);
  if (string_equals(tag, "Tensor"))
    return item_from_tensor(torch_tensor_read(program, object));
  if (string_equals(tag, "GenericList"))
    return read_list(program, object);
  if (string_equals(tag, "Tuple"))
    return read_tuple(program, object);
  if (string_equals(tag, "GenericDict") && torch_has(program, F_DICT_COUNT))
    return read_dict(program, object);
  if (string_equals(tag, "Object") && torch_has(program, F_OBJECT_SLOTS))
    return torch_read_object(program, object);
  if (string_equals(tag, "Device"))
    return item_from_text(torch_device_name(program, payload));
  if (string_equals(tag, "ComplexDouble")) {
    rtti_require(program, object, "c10::ivalue::ComplexHolder");
    uint64_t number = torch_address(program, object, F_COMPLEX_VALUE);
    return torch_number_at(program, "complex128", value_untyped(program, number));
  }
  if (string_equals(tag, "String")) {
    rtti_require(program, object, "c10::ivalue::ConstantString");
    const char *string =
        memory_string(program, torch_read(program, object, F_STRING_CHARACTERS), STRING_LIMIT);
    return item_from_text(arena_format(program->request->arena, "'%s'", string));
  }
  return item_from_text(arena_format(program->request->arena, "<%s>", tag));
}
