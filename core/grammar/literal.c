#include "grammar/literal.h"

#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_LIMIT = 400, LOWEST_ADDRESS = 1 << 16 };

/* Moves `digits` past any prefix. */
static int take_base(const char **digits) {
  static const struct {
    const char *prefix;
    int base;
  } PREFIXES[] = {{"0x", 16}, {"0b", 2}, {"0o", 8}, {0}};
  for (size_t i = 0; PREFIXES[i].prefix; i++)
    if (strncasecmp(*digits, PREFIXES[i].prefix, 2) == 0) {
      *digits += 2;
      return PREFIXES[i].base;
    }
  return **digits == '0' ? 8 : 10;
}

/* The first of C's candidates that holds the value. Unsigned ones are candidates only for a number
 * that has the suffix, or is not decimal. */
static enum scalar_type type_of_integer(uint64_t value, int base, const char *suffix) {
  bool says_unsigned = strpbrk(suffix, "uU");
  bool says_long = strpbrk(suffix, "lL");
  if (!says_long && !says_unsigned && value <= INT32_MAX)
    return SCALAR_INT;
  if (!says_long && (says_unsigned || base != 10) && value <= UINT32_MAX)
    return SCALAR_UNSIGNED;
  return !says_unsigned && value <= INT64_MAX ? SCALAR_LONG : SCALAR_UNSIGNED_LONG;
}

static bool read_integer(const char *digits, struct scalar *scalar) {
  int base = take_base(&digits);
  char *suffix;
  errno = 0;
  uint64_t value = strtoull(digits, &suffix, base);
  if (suffix == digits || errno != 0 || suffix[strspn(suffix, "uUlL")] != '\0')
    return false;
  *scalar = scalar_integer(type_of_integer(value, base, suffix), (int64_t)value);
  scalar->may_be_address = base == 16 || value >= LOWEST_ADDRESS;
  return true;
}

static bool read_real(const char *digits, struct scalar *scalar) {
  bool is_bad_octal = *digits == '0' && digits[strspn(digits, "0123456789")] == '\0';
  char *suffix;
  double value = strtod(digits, &suffix);
  if (is_bad_octal || strlen(suffix) > 1)
    return false;
  if (*suffix == '\0' || *suffix == 'l' || *suffix == 'L')
    *scalar = (struct scalar){.type = SCALAR_DOUBLE, .value.real = value};
  else if (*suffix == 'f' || *suffix == 'F')
    *scalar = (struct scalar){.type = SCALAR_FLOAT, .value.real = strtof(digits, NULL)};
  else if (*suffix == 'j' || *suffix == 'J')
    *scalar = (struct scalar){.type = SCALAR_COMPLEX, .value.imag = value};
  else
    return false;
  return true;
}

bool literal_read_number(struct token token, struct scalar *scalar) {
  char digits[LENGTH_LIMIT] = "";
  size_t length = 0;
  if (token_length(token) >= sizeof digits)
    return false;
  for (const char *at = token.start; at < token.end; at++)
    if (*at != '\'' && *at != '_')
      digits[length++] = *at;
  return read_integer(digits, scalar) || read_real(digits, scalar);
}

bool literal_read_word(const char *word, struct scalar *scalar) {
  if (strcasecmp(word, "true") == 0)
    *scalar = scalar_integer(SCALAR_BOOL, 1);
  else if (strcasecmp(word, "false") == 0)
    *scalar = scalar_integer(SCALAR_BOOL, 0);
  else if (strcasecmp(word, "nan") == 0)
    *scalar = (struct scalar){.type = SCALAR_DOUBLE, .value.real = NAN};
  else if (strcasecmp(word, "inf") == 0 || strcasecmp(word, "infinity") == 0)
    *scalar = (struct scalar){.type = SCALAR_DOUBLE, .value.real = INFINITY};
  else if (string_equals(word, "nullptr") || string_equals(word, "NULL"))
    *scalar = scalar_integer(SCALAR_UNSIGNED_LONG, 0);
  else
    return false;
  return true;
}

bool literal_read_character(struct token token, struct scalar *scalar) {
  static const char ESCAPES[] = "0ntr\\'\"";
  static const char MEANINGS[] = "\0\n\t\r\\'\"";
  const char *inside = token.start + 1;
  size_t length = token_length(token) - strlen("''");
  if (*token.start != '\'')
    return false;
  if (length == 1)
    *scalar = scalar_integer(SCALAR_INT, (unsigned char)inside[0]);
  else if (length == 2 && inside[0] == '\\' && strchr(ESCAPES, inside[1]))
    *scalar = scalar_integer(SCALAR_INT, MEANINGS[strchr(ESCAPES, inside[1]) - ESCAPES]);
  else
    return false;
  return true;
}

/* How many hexadecimal digits follow this letter in an escape. */
static size_t digits_after(char letter) {
  switch (letter) {
  case 'x':
    return 2;
  case 'u':
    return 4;
  case 'U':
    return 8;
  default:
    return 0;
  }
}

/* `at` is after the backslash. Returns where the escape ends. */
static const char *add_escaped(struct text *text, const char *at) {
  static const char ESCAPES[] = "ntr\\'\"";
  static const char MEANINGS[] = "\n\t\r\\'\"";
  if (strchr(ESCAPES, *at)) {
    text_add_span(text, &MEANINGS[strchr(ESCAPES, *at) - ESCAPES], 1);
    return at + 1;
  }
  size_t digits = digits_after(*at);
  if (digits == 0 || strspn(at + 1, "0123456789abcdefABCDEF") < digits) {
    text_add(text, "\\");
    return at;
  }
  char bytes[UTF8_MOST_BYTES];
  uint32_t character = (uint32_t)strtoul(arena_copy(text->arena, at + 1, digits), NULL, 16);
  size_t size = character ? utf8_encode(character, bytes) : 0;
  if (size > 0)
    text_add_span(text, bytes, size);
  else /* no text is made of this byte, so it equals none */
    text_add(text, "\xff");
  return at + 1 + digits;
}

const char *literal_read_string(struct arena *arena, const char *text) {
  struct token token = token_at(text, text);
  if (token.kind != TOKEN_STRING || *token.end)
    return NULL;
  struct text string = text_create(arena);
  for (const char *at = token.start + 1; at < token.end - 1;) {
    if (*at == '\\')
      at = add_escaped(&string, at + 1);
    else
      text_add_span(&string, at++, 1);
  }
  return string.data;
}
