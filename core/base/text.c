#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

struct text text_create(struct arena *arena) {
  enum { FIRST_CAPACITY = 128 };
  return (struct text){arena, arena_alloc(arena, FIRST_CAPACITY, 1), 0, FIRST_CAPACITY};
}

/* Returns where the next `count` characters go. */
static char *extend(struct text *text, size_t count) {
  if (text->length + count >= text->capacity) {
    text->capacity = 2 * (text->length + count);
    text->data = memcpy(arena_alloc(text->arena, text->capacity, 1), text->data, text->length);
  }
  text->length += count;
  text->data[text->length] = '\0';
  return text->data + text->length - count;
}

void text_add(struct text *text, const char *string) {
  text_add_span(text, string, strlen(string));
}

void text_add_span(struct text *text, const char *start, size_t length) {
  memcpy(extend(text, length), start, length);
}

void text_format(struct text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *end = extend(text, length);
  va_start(arguments, format);
  vsnprintf(end, length + 1, format, arguments);
  va_end(arguments);
}

void text_add_file(struct text *text, int file) {
  char block[4096];
  for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(file, block, sizeof block))) > 0;)
    text_add_span(text, block, (size_t)count);
}

void text_repeat(struct text *text, char character, size_t count) {
  memset(extend(text, count), character, count);
}

void text_cut(struct text *text, size_t length) {
  if (length >= text->length)
    return;
  while (length > 0 && (text->data[length] & 0xc0) == 0x80) /* keep a UTF-8 character whole */
    length--;
  text->length = length;
  text->data[length] = '\0';
}

void text_add_indented(struct text *text, const char *string, size_t indent, bool empty_lines_too) {
  while (*string) {
    size_t length = strcspn(string, "\n");
    if (length > 0 || empty_lines_too)
      text_repeat(text, ' ', indent);
    length += string[length] == '\n';
    text_add_span(text, string, length);
    string += length;
  }
}

void text_add_printable(struct text *text, const char *start, size_t length) {
  for (size_t at = 0, size; at < length; at += size) {
    wchar_t character;
    size = mbrtowc(&character, start + at, length - at, &(mbstate_t){0});
    if (size <= length - at && iswprint((wint_t)character))
      text_add_span(text, start + at, size);
    else {
      text_format(text, "\\x%02x", (unsigned char)start[at]);
      size = 1;
    }
  }
}

char *string_printable(struct arena *arena, const char *string) {
  struct text text = text_create(arena);
  text_add_printable(&text, string, strlen(string));
  return text.data;
}

void text_add_tuple(struct text *text, const int64_t *values, int count) {
  text_add(text, "(");
  for (int i = 0; i < count; i++)
    text_format(text, "%s%" PRId64, i ? ", " : "", values[i]);
  text_add(text, count == 1 ? ",)" : ")");
}

void text_add_double(struct text *text, double value) {
  if (!isfinite(value)) {
    text_add(text, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    return;
  }
  char digits[32];
  /* A power of two stands for more numbers above it than below, so round from there too. */
  const long double starts[] = {value, value * (1 + 0x1p-54L)};
  int tries = 0;
  while (snprintf(digits, sizeof digits, "%.*Le", tries / 2, starts[tries % 2]) &&
         strtod(digits, NULL) != value)
    tries++;
  int decimals = tries / 2;
  int exponent = (int)strtol(strchr(digits, 'e') + 1, NULL, 10);
  if (exponent < -4 || exponent >= 16)
    text_add(text, digits);
  else
    text_format(text, "%.*Lf", decimals > exponent ? decimals - exponent : 1, starts[tries % 2]);
}

bool string_starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix) {
  return strlen(string) >= strlen(suffix) &&
         strcasecmp(string + strlen(string) - strlen(suffix), suffix) == 0;
}

bool string_equals(const char *left, const char *right) {
  return left && right && strcmp(left, right) == 0;
}

char *string_trim(struct arena *arena, const char *start, size_t length) {
  for (; length > 0 && isspace((unsigned char)*start); length--)
    start++;
  while (length > 0 && isspace((unsigned char)start[length - 1]))
    length--;
  return arena_copy(arena, start, length);
}

char *string_lower(struct arena *arena, const char *string) {
  char *lower = arena_copy(arena, string, strlen(string));
  for (char *c = lower; *c; c++)
    *c = (char)tolower((unsigned char)*c);
  return lower;
}

uint64_t string_hash(uint64_t hash, const void *bytes, size_t length) {
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
  return hash;
}
