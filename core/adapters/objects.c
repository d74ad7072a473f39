#include "adapters/objects.h"

#include "base/attempt.h"
#include "python/interpreter.h"

bool objects_may_be_tensors(const struct python_type *type) {
  for (const struct family *const *family = FAMILIES; *family; family++)
    if ((*family)->has_python_type(type))
      return true;
  return false;
}

struct tensor_identity objects_find_tensor(struct python *python, uint64_t python_object) {
  const struct python_type *type = python_type_of(python, python_object);
  for (uint8_t family = 0; FAMILIES[family] && type->kind == PYTHON_OTHER; family++) {
    if (!FAMILIES[family]->has_python_type(type))
      continue;
    struct attempt attempt = attempt_begin(python->request);
    uint64_t object = FAMILIES[family]->object_of_python(python, python_object);
    if (attempt_end(attempt, ERRORS_OF_ANY_KIND) && object)
      return (struct tensor_identity){.object = object, .family = family};
  }
  return (struct tensor_identity){0};
}

struct tensor *objects_read_tensor(struct python *python, uint64_t python_object) {
  struct tensor_identity found = objects_find_tensor(python, python_object);
  if (!found.object)
    return NULL;
  return tensor_absorb_error(python->request,
                             FAMILIES[found.family]->read(python->program, found.object));
}

struct tensor_identity objects_identify(struct program *program, const struct tensor *tensor) {
  for (uint8_t family = 0; FAMILIES[family] && tensor->object; family++)
    if (FAMILIES[family] == tensor->family)
      return (struct tensor_identity){.object = tensor->object, .family = family};
  struct python *python = tensor->object ? python_of(program) : NULL;
  return python ? objects_find_tensor(python, tensor->object) : (struct tensor_identity){0};
}

uint64_t objects_python_object_of(struct python *python, struct tensor_identity tensor) {
  if (!tensor.object || !FAMILIES[tensor.family]->python_object_of)
    return tensor.object;
  struct attempt attempt = attempt_begin(python->request);
  uint64_t object = FAMILIES[tensor.family]->python_object_of(python->program, tensor.object);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? object : 0;
}
