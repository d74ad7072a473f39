#include "base/utf8.h"

#include "base/character_classes.h"
#include "base/numbers.h"

#include <stdlib.h>

enum {
  FIRST_SURROGATE = 0xd800,
  LAST_SURROGATE = 0xdfff,
  CONTINUATION_MARK = 0x80,
  CONTINUATION_BITS = 6,
  CONTINUATION_PAYLOAD = (1 << CONTINUATION_BITS) - 1,
};

/* By size: the bits that mark the first byte, those of it that are left, and the last character. */
static const struct {
  unsigned mark, payload;
  uint32_t last;
} FORMS[UTF8_MOST_BYTES + 1] = {
    [1] = {.mark = 0x00, .payload = 0x7f, .last = 0x7f},
    [2] = {.mark = 0xc0, .payload = 0x1f, .last = 0x7ff},
    [3] = {.mark = 0xe0, .payload = 0x0f, .last = 0xffff},
    [4] = {.mark = 0xf0, .payload = 0x07, .last = 0x10ffff},
};

/* 0 if it has no form. */
static size_t size_of_character(uint32_t character) {
  if (character >= FIRST_SURROGATE && character <= LAST_SURROGATE)
    return 0;
  for (size_t size = 1; size <= UTF8_MOST_BYTES; size++)
    if (character <= FORMS[size].last)
      return size;
  return 0;
}

/* 0 if no character starts so. */
static size_t size_by_first_byte(unsigned byte) {
  for (size_t size = 1; size <= UTF8_MOST_BYTES; size++)
    if ((byte & ~FORMS[size].payload) == FORMS[size].mark)
      return size;
  return 0;
}

size_t utf8_decode(const char *start, size_t length, uint32_t *character) {
  const unsigned char *bytes = (const unsigned char *)start;
  size_t size = length > 0 ? size_by_first_byte(bytes[0]) : 0;
  if (size == 0 || size > length)
    return 0;
  uint32_t decoded = bytes[0] & FORMS[size].payload;
  for (size_t i = 1; i < size; i++) {
    if ((bytes[i] & ~CONTINUATION_PAYLOAD) != CONTINUATION_MARK)
      return 0;
    decoded = decoded << CONTINUATION_BITS | (bytes[i] & CONTINUATION_PAYLOAD);
  }
  if (size_of_character(decoded) != size)
    return 0;
  *character = decoded;
  return size;
}

size_t utf8_encode(uint32_t character, char bytes[UTF8_MOST_BYTES]) {
  size_t size = size_of_character(character);
  if (size == 0)
    return 0;
  for (size_t i = size - 1; i > 0; i--) {
    bytes[i] = (char)(CONTINUATION_MARK | (character & CONTINUATION_PAYLOAD));
    character >>= CONTINUATION_BITS;
  }
  bytes[0] = (char)(FORMS[size].mark | character);
  return size;
}

static int compare_with_range(const void *key, const void *entry) {
  uint32_t character = *(const uint32_t *)key;
  const struct character_range *range = entry;
  if (character < range->first)
    return -1;
  return character > range->last;
}

bool utf8_is_printable(uint32_t character) {
  if (compare_with_range(&character, &PRINTABLE[0]) == 0) /* ASCII, as nearly all text is */
    return true;
  return bsearch(&character, PRINTABLE, COUNT_OF(PRINTABLE), sizeof *PRINTABLE, compare_with_range);
}

bool utf8_is_alphanumeric(uint32_t character) {
  return bsearch(&character, ALPHANUMERIC, COUNT_OF(ALPHANUMERIC), sizeof *ALPHANUMERIC,
                 compare_with_range);
}
