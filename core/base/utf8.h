/* UTF-8, and the classes of characters. The C library has these only through a locale, and an old
 * system or a bare container has none for UTF-8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { UTF8_MOST_BYTES = 4 };

/* Stores the character that the `length` bytes at `start` begin with, and returns its size. Returns
 * 0 if they begin with none: with a part of one, an overlong form or a surrogate, for example. */
size_t utf8_decode(const char *start, size_t length, uint32_t *character);

/* Writes the character's bytes, and returns how many. Returns 0 if UTF-8 has no form for it. */
size_t utf8_encode(uint32_t character, char bytes[UTF8_MOST_BYTES]);

/* As iswprint and iswalnum answer in the C.UTF-8 locale. */
bool utf8_is_printable(uint32_t character);
bool utf8_is_alphanumeric(uint32_t character);
