/* Memory that is allocated piece by piece and freed all at once. Whatever an arena gives out starts
 * as zeros, is aligned for any type, and lasts until the arena is cleared. An arena is for one
 * thread at a time. */
#pragma once

#include <setjmp.h>
#include <stddef.h>

/* To make an empty one, set only `out_of_memory`. */
struct arena {
  struct arena_block *newest;
  jmp_buf *out_of_memory; /* a failed allocation jumps here, so that none returns null */
};

/* Returns room for `count` things of `size` bytes each. A product that overflows counts as running
 * out of memory. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* Returns a copy of the `length` bytes at `start`, with a terminator added. */
char *arena_copy(struct arena *arena, const char *start, size_t length);

/* Returns the string that printf would write. */
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Frees everything. The arena can be used again. */
void arena_clear(struct arena *arena);

/* Allocates an array of `count` of `type`. */
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
