#include "program/dwarf_cursor.h"

#include "base/numbers.h"

#include <string.h>

uint64_t cursor_take(struct cursor *cursor, size_t size) {
  uint64_t value = 0;
  size = MIN(size, (size_t)(cursor->end - cursor->at));
  memcpy(&value, cursor->at, MIN(size, sizeof value));
  cursor->at += size;
  return value;
}

static uint64_t take_leb128(struct cursor *cursor, bool is_signed) {
  enum { MORE_FOLLOW = 0x80, PAYLOAD = 0x7f };
  uint64_t value = 0;
  uint64_t byte = MORE_FOLLOW;
  unsigned shift = 0;
  for (; (byte & MORE_FOLLOW) && shift < 64; shift += 7) {
    byte = cursor_take(cursor, 1);
    value |= (byte & PAYLOAD) << shift;
  }
  return is_signed && shift < 64 ? (uint64_t)sign_extend(value, shift) : value;
}

uint64_t cursor_take_unsigned(struct cursor *cursor) {
  return take_leb128(cursor, false);
}

uint64_t cursor_take_signed(struct cursor *cursor) {
  return take_leb128(cursor, true);
}

struct cursor cursor_take_block(struct cursor *cursor) {
  uint64_t size = cursor_take_unsigned(cursor);
  const unsigned char *start = cursor->at;
  cursor_take(cursor, size);
  return (struct cursor){.at = start, .end = cursor->at};
}
