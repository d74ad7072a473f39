#include "command/syntax.h"

#include "base/text.h"

#include <stdlib.h>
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
  return end ? end : at + 1;
}

const char *syntax_find(const char *text, const char *characters) {
  for (; *text; text = syntax_skip(text))
    if (strchr(characters, *text))
      return text;
  return NULL;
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

struct words syntax_split(struct arena *arena, const char *text, char separator) {
  struct words words = {ARENA_NEW(arena, const char *, strlen(text) + 1), 0};
  for (const char *end; (end = syntax_find(text, (char[]){separator, '\0'})); text = end + 1)
    words.items[words.count++] = string_trim(arena, text, (size_t)(end - text));
  words.items[words.count++] = string_trim(arena, text, strlen(text));
  return words;
}

struct words syntax_split_list(struct arena *arena, const char *text) {
  struct words words = syntax_split(arena, text, ',');
  words.count -= !*words.items[words.count - 1];
  return words;
}

const char *syntax_take_first_word(struct arena *arena, const char *text, const char **rest) {
  const char *space = syntax_find(text, " \t"), *end = space ? space : text + strlen(text);
  *rest = string_trim(arena, end, strlen(end));
  return syntax_unquote(arena, arena_copy(arena, text, (size_t)(end - text)));
}

const char *syntax_take_last_word(struct arena *arena, const char *text, const char **rest) {
  const char *word = text;
  for (const char *space; (space = syntax_find(word, " \t"));)
    word = space + 1;
  *rest = string_trim(arena, text, (size_t)(word - text));
  return syntax_unquote(arena, word);
}

const char *syntax_unquote(struct arena *arena, const char *text) {
  size_t length = strlen(text);
  bool quoted = length >= 2 && strchr("\"'", *text) && strchr(text + 1, *text) == text + length - 1;
  return quoted ? arena_copy(arena, text + 1, length - 2) : text;
}

const char *syntax_path(struct arena *arena, const char *text) {
  const char *home = getenv("HOME");
  text = syntax_unquote(arena, text);
  return home && string_starts_with(text, "~/") ? arena_format(arena, "%s%s", home, text + 1)
                                                : text;
}
