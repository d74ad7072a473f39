#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
  struct arena_block *older;
  max_align_t data[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
  size_t bytes;
  struct arena_block *block = NULL;
  if (!__builtin_mul_overflow(count, size, &bytes) &&
      !__builtin_add_overflow(bytes, sizeof *block, &bytes))
    block = calloc(1, bytes);
  if (!block)
    longjmp(*arena->out_of_memory, 1);
  block->older = arena->newest;
  arena->newest = block;
  return block->data;
}

char *arena_copy(struct arena *arena, const char *start, size_t length) {
  char *copy = arena_alloc(arena, length + 1, 1);
  memcpy(copy, start, length);
  return copy;
}

char *arena_format(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *string = arena_alloc(arena, size, 1);
  va_start(arguments, format);
  vsnprintf(string, size, format, arguments);
  va_end(arguments);
  return string;
}

void arena_clear(struct arena *arena) {
  while (arena->newest) {
    struct arena_block *block = arena->newest;
    arena->newest = block->older;
    free(block);
  }
}
