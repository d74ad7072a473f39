/* Zeroed memory that is freed all at once. */
#pragma once

#include <setjmp.h>
#include <stddef.h>

struct arena {
  struct arena_block *newest;
  jmp_buf *out_of_memory; /* where a failed allocation goes, so that none returns null */
};

void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, const char *start, size_t length);
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void arena_clear(struct arena *arena);
/* Frees what was allocated since `newest` was `mark`. */
void arena_release(struct arena *arena, const struct arena_block *mark);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
