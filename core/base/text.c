#include "base/text.h"

#include "base/numbers.h"
#include "base/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct text text_create(struct arena *arena) {
  enum { FIRST_CAPACITY = 128 };
  return (struct text){
      .arena = arena,
      .data = arena_alloc(arena, FIRST_CAPACITY, 1),
      .capacity = FIRST_CAPACITY,
  };
}

/* Returns where the next `count` characters go. */
static char *extend(struct text *text, size_t count) {
  if (text->length + count >= text->capacity) {
    text->capacity = 2 * (text->length + count);
    char *larger = arena_alloc(text->arena, text->capacity, 1);
    memcpy(larger, text->data, text->length);
    text->data = larger;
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
  enum { BYTES_AT_ONCE = 4096 };
  char block[BYTES_AT_ONCE];
  while (true) {
    ssize_t count = TEMP_FAILURE_RETRY(read(file, block, sizeof block));
    if (count <= 0)
      return;
    text_add_span(text, block, (size_t)count);
  }
}

void text_repeat(struct text *text, char character, size_t count) {
  memset(extend(text, count), character, count);
}

static bool continues_utf8_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

void text_cut(struct text *text, size_t length) {
  if (length >= text->length)
    return;
  while (length > 0 && continues_utf8_character(text->data[length]))
    length--;
  text->length = length;
  text->data[length] = '\0';
}

void text_add_indented(struct text *text, const char *string, size_t indent, bool empty_lines_too) {
  while (*string) {
    size_t length = strcspn(string, "\n");
    if (length > 0 || empty_lines_too)
      text_repeat(text, ' ', indent);
    if (string[length] == '\n')
      length++;
    text_add_span(text, string, length);
    string += length;
  }
}

void text_add_printable(struct text *text, const char *start, size_t length) {
  size_t at = 0;
  while (at < length) {
    uint32_t character;
    size_t size = utf8_decode(start + at, length - at, &character);
    if (size > 0 && utf8_is_printable(character)) {
      text_add_span(text, start + at, size);
      at += size;
    } else {
      text_format(text, "\\x%02x", (unsigned char)start[at]);
      at++;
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

/* A finite double in scientific notation, with the fewest digits that read back as it. */
struct shortest_form {
  char digits[sizeof "-1.2345678901234567e-308"];
  int decimals;
  long double source; /* the number that was rounded to get those digits */
};

static bool reads_back(struct shortest_form *form, long double source, double value) {
  form->source = source;
  int length = snprintf(form->digits, sizeof form->digits, "%.*Le", form->decimals, source);
  return length > 0 && strtod(form->digits, NULL) == value;
}

static struct shortest_form shortest_form_of(double value) {
  /* A power of two stands for more numbers above it than below, so round from there too. */
  long double just_above = value * (1 + 0x1p-54L);
  struct shortest_form form = {.decimals = 0};
  while (!reads_back(&form, value, value) && !reads_back(&form, just_above, value))
    form.decimals++;
  return form;
}

void text_add_double(struct text *text, double value) {
  enum { LEAST_PLAIN_EXPONENT = -4, GREATEST_PLAIN_EXPONENT = 15 };
  if (isnan(value)) {
    text_add(text, "nan");
    return;
  }
  if (isinf(value)) {
    text_add(text, value < 0 ? "-inf" : "inf");
    return;
  }
  struct shortest_form form = shortest_form_of(value);
  int exponent = (int)strtol(strchr(form.digits, 'e') + 1, NULL, 10);
  if (exponent < LEAST_PLAIN_EXPONENT || exponent > GREATEST_PLAIN_EXPONENT) {
    text_add(text, form.digits);
    return;
  }
  int decimals = form.decimals > exponent ? form.decimals - exponent : 1;
  text_format(text, "%.*Lf", decimals, form.source);
}

int digits_to_resolve(long double value, long double gap) {
  enum { USUAL_DIGITS = 6 };
  if (value == 0 || !isfinite(value) || gap <= 0 || !isfinite(gap))
    return USUAL_DIGITS;
  /* With this many, the last digit's step is at most the gap. */
  int least = 1 + (int)(floorl(log10l(fabsl(value))) - floorl(log10l(gap)));
  if (least <= USUAL_DIGITS)
    return USUAL_DIGITS;
  return least < DBL_DECIMAL_DIG ? least : DBL_DECIMAL_DIG;
}

bool string_starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_starts_with_any(const char *string, const char *const *prefixes) {
  for (; prefixes && *prefixes; prefixes++)
    if (string_starts_with(string, *prefixes))
      return true;
  return false;
}

bool string_ends_with(const char *string, const char *suffix) {
  return strlen(string) >= strlen(suffix) &&
         strcmp(string + strlen(string) - strlen(suffix), suffix) == 0;
}

bool string_has_ending(const char *string, const char *ending) {
  return strlen(string) >= strlen(ending) &&
         strcasecmp(string + strlen(string) - strlen(ending), ending) == 0;
}

bool string_equals(const char *left, const char *right) {
  return left && right && strcmp(left, right) == 0;
}

char *string_trim(struct arena *arena, const char *start, size_t length) {
  while (length > 0 && isspace((unsigned char)*start)) {
    start++;
    length--;
  }
  while (length > 0 && isspace((unsigned char)start[length - 1]))
    length--;
  return arena_copy(arena, start, length);
}

char *string_with_plain_spaces(struct arena *arena, const char *string) {
  static const struct {
    const char *fancy, *plain;
  } SPACES[] = {{"\u00a0", " "}, {"\u2007", " "}, {"\u202f", " "}, {"\u200b", ""}};
  struct text text = text_create(arena);
  while (*string) {
    size_t kind = 0;
    while (kind < COUNT_OF(SPACES) && !string_starts_with(string, SPACES[kind].fancy))
      kind++;
    if (kind < COUNT_OF(SPACES)) {
      text_add(&text, SPACES[kind].plain);
      string += strlen(SPACES[kind].fancy);
    } else {
      text_add_span(&text, string++, 1);
    }
  }
  return text.data;
}

char *string_lower(struct arena *arena, const char *string) {
  char *lower = arena_copy(arena, string, strlen(string));
  for (char *c = lower; *c; c++)
    *c = (char)tolower((unsigned char)*c);
  return lower;
}

uint64_t string_hash(uint64_t hash, const void *bytes, size_t length) {
  static const uint64_t FNV_PRIME = UINT64_C(0x100000001b3);
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * FNV_PRIME;
  return hash;
}

void text_add_for_shell(struct text *text, const char *word) {
  static const char PLAIN[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%=";
  if (*word && !word[strspn(word, PLAIN)]) {
    text_add(text, word);
  } else if (!strpbrk(word, "\"$`\\!")) {
    text_format(text, "\"%s\"", word);
  } else {
    text_add(text, "'");
    for (; *word; word++)
      text_format(text, *word == '\'' ? "'\\%c'" : "%c", *word);
    text_add(text, "'");
  }
}

bool string_has_word(const char *words, const char *word, size_t length) {
  while (*words) {
    size_t own_length = strcspn(words, " ");
    if (own_length == length && memcmp(words, word, length) == 0)
      return true;
    words += own_length + (words[own_length] == ' ');
  }
  return false;
}

char *string_replace_all(struct arena *arena, const char *string, const char *old,
                         const char *new) {
  struct text text = text_create(arena);
  for (const char *found = strstr(string, old); found; found = strstr(string, old)) {
    text_add_span(&text, string, (size_t)(found - string));
    text_add(&text, new);
    string = found + strlen(old);
  }
  text_add(&text, string);
  return text.data;
}
