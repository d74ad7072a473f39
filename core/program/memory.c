#include "program/memory.h"

#include "base/attempt.h"

uint64_t memory_word_or_zero(struct program *program, uint64_t address) {
  struct attempt attempt = attempt_begin(program->request);
  uint64_t word = memory_word(program, address);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  return word;
}
