#include "adapters/python.h"

#include "base/numbers.h"
#include "base/text.h"
#include "target/memory.h"

#include <inttypes.h>
#include <string.h>

/* sizeof(PyObject), with and without the GIL. Its last word is the type. A type object goes on
 * with a size, then its name. */
static const uint64_t HEAD_SIZES[] = {16, 32};
enum {
  WORD = 8,
  BASE_AFTER_HEAD = 240, /* from the end of a type object's head to its tp_base */
  METACLASS_LIMIT = 8,
  BASE_LIMIT = 32,
  NAME_LIMIT = 200,
};

/* Whether following types from `type` arrives at the one that is its own. */
static bool is_type(struct target *target, uint64_t type, uint64_t head) {
  for (int i = 0; i < METACLASS_LIMIT && target_ok(target); i++) {
    uint64_t metaclass = memory_word(target, type + head - WORD);
    if (metaclass == type)
      return target_ok(target);
    type = metaclass;
  }
  return false;
}

bool python_object_at(struct target *target, uint64_t address, struct python_object *object) {
  for (size_t i = 0; i < COUNT_OF(HEAD_SIZES) && target_ok(target); i++) {
    uint64_t head = HEAD_SIZES[i];
    *object = (struct python_object){
        .type = memory_word(target, address + head - WORD), .body = address + head, .head = head};
    if (is_type(target, object->type, head))
      return true;
    error_clear_if_wild(&target->error);
  }
  return false;
}

static const char *whole_name(struct target *target, uint64_t type, uint64_t head) {
  return memory_string(target, memory_word(target, type + head + WORD), NAME_LIMIT);
}

bool python_is_a(struct target *target, const struct python_object *object, const char *name) {
  uint64_t type = object->type;
  for (int i = 0; type && i < BASE_LIMIT; i++) {
    if (string_equals(whole_name(target, type, object->head), name))
      return true;
    type = memory_word(target, type + object->head + BASE_AFTER_HEAD);
  }
  return false;
}

const char *python_type_name(struct target *target, uint64_t type, uint64_t head) {
  const char *name = whole_name(target, type, head);
  const char *dot = strrchr(name, '.');
  return dot && dot[1] ? dot + 1 : name;
}

const char *python_class_name(struct target *target, uint64_t object) {
  struct python_object found;
  object &= ~(uint64_t)(WORD - 1);
  if (python_object_at(target, object, &found))
    return python_type_name(target, found.type, found.head);
  error_set(&target->error, ERROR_INVALID, "0x%" PRIx64 " is not a Python object", object);
  return "";
}
