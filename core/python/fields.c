#include "python/fields.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/memory.h"

static bool end_reading(struct python *python, struct attempt attempt) {
  if (request_ok(python->request))
    return true;
  if (error_is(&python->request->error, ERROR_NOT_IN_CORE))
    python->lacked_memory = true;
  if (attempt.began_with_error || !error_is(&python->request->error, ERRORS_OF_A_WILD_POINTER))
    python->cache->is_in_doubt = true;
  return attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

bool python_read(struct python *python, uint64_t address, void *buffer, size_t size) {
  struct attempt attempt = attempt_begin(python->request);
  memory_read(python->program, address, buffer, size);
  return end_reading(python, attempt);
}

uint64_t python_read_word(struct python *python, uint64_t address) {
  struct attempt attempt = attempt_begin(python->request);
  uint64_t word = memory_word(python->program, address);
  end_reading(python, attempt);
  return word;
}

uint64_t python_read_field(struct python *python, uint64_t object, enum python_field field) {
  if (!object || !python_has(python, field))
    return 0;
  struct attempt attempt = attempt_begin(python->request);
  uint64_t value = layout_field_read(python->program, python->layout->fields[field], object);
  end_reading(python, attempt);
  return value;
}

int64_t python_read_signed(struct python *python, uint64_t object, enum python_field field) {
  unsigned bits = MIN(python->layout->fields[field].bit_size, 64);
  return bits ? sign_extend(python_read_field(python, object, field), bits) : 0;
}

const char *python_read_name(struct python *python, uint64_t address) {
  enum { NAME_LIMIT = 200 };
  struct attempt attempt = attempt_begin(python->request);
  const char *name = memory_string(python->program, address, NAME_LIMIT);
  return end_reading(python, attempt) ? arena_format(python->cache->arena, "%s", name) : NULL;
}
