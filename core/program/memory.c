#include "program/memory.h"

#include "base/attempt.h"

uint64_t memory_word_or_zero(struct program *program, uint64_t address) {
  struct attempt attempt = attempt_begin(program->request);
  uint64_t word = memory_word(program, address);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  return word;
}

/* glibc puts a block's size before it, and says in the next block's that this one is in use. */
uint64_t memory_block_size(struct program *program, uint64_t address) {
  enum { WORD = 8, FLAGS = 7, PREVIOUS_IN_USE = 1, ALIGNMENT = 16, SIZE_LIMIT = 4096 };
  struct attempt attempt = attempt_begin(program->request);
  uint64_t size = memory_word(program, address - WORD) & ~(uint64_t)FLAGS;
  bool is_block = size > 0 && size <= SIZE_LIMIT && size % ALIGNMENT == 0 &&
                  (memory_word(program, address + size - WORD) & PREVIOUS_IN_USE);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_block ? size - WORD : 0;
}

uint64_t memory_address_returned_by(struct program *program, uint64_t function, size_t code_bytes) {
  unsigned char *bytes = arena_alloc(program->request->arena, code_bytes, 1);
  struct machine_code code = {.address = function, .bytes = bytes, .size = code_bytes};
  uint64_t address;
  if (!memory_read_constant(program, function, bytes, code_bytes) ||
      !program->architecture->find_returned_address(code, &address))
    return 0;
  return address;
}
