/* Reading the program's own memory. Each is the function of memory/space.h, on the program's space
 * and for its current request: a read that fails sets the request's error and gives zeros. */
#pragma once

#include "program/program.h"

/* For the program's objects. */
static inline bool memory_read(struct program *program, uint64_t address, void *buffer,
                               size_t size) {
  return space_read(program->memory, program->request, READ_OBJECT, address, buffer, size);
}

/* For what may be a library's code or constants, which a core leaves to the library's file. */
static inline bool memory_read_constant(struct program *program, uint64_t address, void *buffer,
                                        size_t size) {
  return space_read(program->memory, program->request, READ_CONSTANT, address, buffer, size);
}

static inline uint64_t memory_unsigned(struct program *program, uint64_t address, size_t size) {
  return space_read_unsigned(program->memory, program->request, address, size);
}

static inline uint64_t memory_word(struct program *program, uint64_t address) {
  return memory_unsigned(program, address, sizeof(uint64_t));
}

static inline uint64_t memory_untag(const struct program *program, uint64_t pointer) {
  return space_untag(program->memory, pointer);
}

/* For an address that may be wild. It sets no error but an interrupt. */
uint64_t memory_word_or_zero(struct program *program, uint64_t address);

/* Returns how many bytes glibc's malloc gave at `address`, if that is at most a page. Otherwise,
 * and under other allocators, it is 0 but for a coincidence. It sets no error but an interrupt. */
uint64_t memory_block_size(struct program *program, uint64_t address);

/* Returns the constant address that `function` returns, going by its first `code_bytes`; or 0 if it
 * does something else. */
uint64_t memory_address_returned_by(struct program *program, uint64_t function, size_t code_bytes);

static inline const char *memory_string(struct program *program, uint64_t address, size_t limit) {
  return space_read_string(program->memory, program->request, address, limit);
}
