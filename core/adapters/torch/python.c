#include "adapters/torch/python.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <inttypes.h>
#include <string.h>

/* sizeof(PyObject), with and without the GIL. Its last word is the type. A type object goes on
 * with a size, then its name. */
static const uint64_t HEAD_SIZES[] = {16, 32};
enum { WORD = 8, METACLASS_LIMIT = 8, NAME_LIMIT = 200 };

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

const char *python_class_name(struct target *target, uint64_t object) {
  object &= ~(uint64_t)(WORD - 1);
  for (size_t i = 0; i < COUNT_OF(HEAD_SIZES) && target_ok(target); i++) {
    uint64_t head = HEAD_SIZES[i], type = memory_word(target, object + head - WORD);
    if (is_type(target, type, head)) {
      const char *name = memory_string(target, memory_word(target, type + head + WORD), NAME_LIMIT);
      const char *dot = strrchr(name, '.');
      return dot && dot[1] ? dot + 1 : name;
    }
    if (target->error.kind == ERROR_UNMAPPED)
      error_clear(&target->error);
  }
  error_set(&target->error, ERROR_INVALID, "0x%" PRIx64 " is not a Python object", object);
  return "";
}
