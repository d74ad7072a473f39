#include "command/syntax.h"

#include <string.h>

enum { NESTING_LIMIT = 64 };

/* Null if it is not closed properly. */
static const char *skip_nested(const char *at, int nesting) {
  static const char OPENING[] = "([{", CLOSING[] = ")]}";
  if (*at == '"' || *at == '\'') {
    const char *end = strchr(at + 1, *at);
    return end ? end + 1 : NULL;
  }
  const char *kind = strchr(OPENING, *at);
  if (!kind)
    return strchr(CLOSING, *at) ? NULL : at + 1;
  if (nesting > NESTING_LIMIT)
    return NULL;
  for (at++; at && *at && *at != CLOSING[kind - OPENING];)
    at = skip_nested(at, nesting + 1);
  return at && *at ? at + 1 : NULL;
}

const char *syntax_skip(const char *at) {
  const char *end = *at ? skip_nested(at, 0) : at;
  return end ? end : at + strlen(at);
}

const char *syntax_find(const char *text, const char *characters) {
  for (; *text; text = syntax_skip(text))
    if (strchr(characters, *text))
      return text;
  return NULL;
}

const char *syntax_last_piece(const char *text) {
  while (*syntax_skip(text))
    text = syntax_skip(text);
  return text;
}

bool syntax_is_balanced(const char *text) {
  while (text && *text)
    text = skip_nested(text, 0);
  return text != NULL;
}

bool syntax_is_space(char character) {
  return character && strchr(" \t\r\n", character);
}

bool syntax_is_digit(char character) {
  return character >= '0' && character <= '9';
}

size_t syntax_name_length(const char *text) {
  const char *end = text;
  for (;; end++) {
    char lower = (char)(*end | 0x20);
    if (end[0] == ':' && end[1] == ':')
      end++;
    else if (!((lower >= 'a' && lower <= 'z') || syntax_is_digit(*end) || *end == '_' ||
               *end == '$' || *end & 0x80))
      return (size_t)(end - text);
  }
}
