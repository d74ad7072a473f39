#include "python/object.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/memory.h"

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
static bool is_type(struct program *program, uint64_t type, uint64_t head) {
  for (int i = 0; i < METACLASS_LIMIT && request_ok(program->request); i++) {
    uint64_t metaclass = memory_word(program, type + head - WORD);
    if (metaclass == type)
      return request_ok(program->request);
    type = metaclass;
  }
  return false;
}

bool python_object_at(struct program *program, uint64_t address, struct python_object *object) {
  for (size_t i = 0; i < COUNT_OF(HEAD_SIZES) && request_ok(program->request); i++) {
    uint64_t head = HEAD_SIZES[i];
    struct attempt attempt = attempt_begin(program->request);
    *object = (struct python_object){
        .type = memory_word(program, address + head - WORD), .body = address + head, .head = head};
    bool has_type = is_type(program, object->type, head);
    if (attempt_end(attempt, ERRORS_OF_A_WILD_POINTER) && has_type)
      return true;
  }
  return false;
}

bool python_object_has_type(struct space *memory, struct request *request, uint64_t address,
                            uint64_t type) {
  for (size_t i = 0; i < COUNT_OF(HEAD_SIZES) && type; i++)
    if (space_read_unsigned(memory, request, address + HEAD_SIZES[i] - WORD, WORD) == type)
      return true;
  return false;
}

static const char *whole_name(struct program *program, uint64_t type, uint64_t head) {
  return memory_string(program, memory_word(program, type + head + WORD), NAME_LIMIT);
}

bool python_is_a(struct program *program, const struct python_object *object, const char *name) {
  uint64_t type = object->type;
  for (int i = 0; type && i < BASE_LIMIT; i++) {
    if (string_equals(whole_name(program, type, object->head), name))
      return true;
    type = memory_word(program, type + object->head + BASE_AFTER_HEAD);
  }
  return false;
}

const char *python_type_name(struct program *program, uint64_t type, uint64_t head) {
  const char *name = whole_name(program, type, head);
  const char *dot = strrchr(name, '.');
  return dot && dot[1] ? dot + 1 : name;
}

const char *python_class_name(struct program *program, uint64_t object) {
  struct python_object found;
  object &= ~(uint64_t)(WORD - 1);
  if (python_object_at(program, object, &found))
    return python_type_name(program, found.type, found.head);
  error_set(&program->request->error, ERROR_INVALID, "0x%" PRIx64 " is not a Python object",
            object);
  return "";
}
