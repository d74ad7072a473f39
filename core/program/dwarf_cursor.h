/* Taking DWARF's numbers, one after another, from bytes that have been read already. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Past its end it gives zeros. */
struct cursor {
  const unsigned char *at, *end;
};

/* Each returns what is next, and moves past it. */
uint64_t cursor_take(struct cursor *cursor, size_t size); /* a little-endian number */
uint64_t cursor_take_unsigned(struct cursor *cursor);     /* in LEB128 */
uint64_t cursor_take_signed(struct cursor *cursor);       /* in LEB128, as its two's complement */
struct cursor cursor_take_block(struct cursor *cursor);   /* a length, and so many bytes */
