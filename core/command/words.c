#include "command/words.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 64 };

static bool is_quote(char character) {
  return character == '"' || character == '\'';
}

/* As words_skip, for a character that is not the terminator. Null if it is not closed properly. */
static const char *skip_nested(const char *at, int nesting) {
  static const char OPENING[] = "([{";
  static const char CLOSING[] = ")]}";
  if (is_quote(*at)) {
    const char *end = strchr(at + 1, *at);
    return end ? end + 1 : NULL;
  }
  if (strchr(CLOSING, *at))
    return NULL;
  const char *kind = strchr(OPENING, *at);
  if (!kind)
    return at + 1;
  if (nesting > NESTING_LIMIT)
    return NULL;
  char closing = CLOSING[kind - OPENING];
  at++;
  while (at && *at && *at != closing)
    at = skip_nested(at, nesting + 1);
  return at && *at ? at + 1 : NULL;
}

const char *words_skip(const char *at) {
  if (!*at)
    return at;
  const char *end = skip_nested(at, 0);
  return end ? end : at + 1;
}

const char *words_find(const char *text, const char *characters) {
  for (; *text; text = words_skip(text))
    if (strchr(characters, *text))
      return text;
  return NULL;
}

const char *words_take_first(struct arena *arena, const char *text, const char **rest) {
  const char *end = words_find(text, " \t");
  if (!end)
    end = text + strlen(text);
  *rest = string_trim(arena, end, strlen(end));
  return words_unquote(arena, arena_copy(arena, text, (size_t)(end - text)));
}

const char *words_take_last(struct arena *arena, const char *text, const char **rest) {
  const char *word = text;
  for (const char *space = words_find(word, " \t"); space; space = words_find(word, " \t"))
    word = space + 1;
  *rest = string_trim(arena, text, (size_t)(word - text));
  return words_unquote(arena, word);
}

const char *words_unquote(struct arena *arena, const char *text) {
  size_t length = strlen(text);
  if (is_quote(*text) && strchr(text + 1, *text) == text + length - 1)
    return arena_copy(arena, text + 1, length - 2);
  return text;
}

const char *words_path(struct arena *arena, const char *text) {
  const char *home = getenv("HOME");
  text = words_unquote(arena, text);
  if (home && string_starts_with(text, "~/"))
    return arena_format(arena, "%s%s", home, text + 1);
  return text;
}
