/* Reading the interpreter's structs by the names in schema.h. Only this folder includes it. What
 * cannot be read, or is not in this release, gives zeros and sets no error. */
#pragma once

#include "python/python.h"
#include "python/schema.h"

enum { WORD = 8, INTERPRETER_LIMIT = 1024 };

bool python_read(struct python *python, uint64_t address, void *buffer, size_t size);
uint64_t python_read_word(struct python *python, uint64_t address);
uint64_t python_read_field(struct python *python, uint64_t object, enum python_field field);

/* For a member of a signed type. */
int64_t python_read_signed(struct python *python, uint64_t object, enum python_field field);

/* Returns a C string that may be among a library's constants, made printable and in the
 * cache's arena. Null if it cannot be read. */
const char *python_read_name(struct python *python, uint64_t address);

static inline bool python_has(const struct python *python, enum python_field field) {
  return python->layout->fields[field].bit_size > 0;
}

static inline uint64_t python_address(const struct python *python, uint64_t object,
                                      enum python_field field) {
  return object + python->layout->fields[field].bit_offset / 8;
}

static inline uint64_t python_size_of(const struct python *python, enum python_struct type) {
  return python->layout->types[type].size;
}
