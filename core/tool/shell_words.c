#include "tool/shell_words.h"

#include "base/text.h"

struct array shell_words_split(struct arena *arena, const char *line) {
  struct array words = array_create(arena, sizeof(char *));
  struct text word = text_create(arena);
  char open_quote = '\0';
  for (const char *at = line; *at; at++) {
    if (*at == open_quote) {
      open_quote = '\0';
    } else if (!open_quote && (*at == '\'' || *at == '"')) {
      open_quote = *at;
    } else if (!open_quote && *at == '\\' && at[1]) {
      at++;
      text_add_span(&word, at, 1);
    } else if (open_quote || *at != ' ') {
      text_add_span(&word, at, 1);
    } else if (word.length > 0) {
      array_append(&words, (const void *)&word.data, 1);
      word = text_create(arena);
    }
  }
  array_append(&words, (const void *)&word.data, 1);
  return words;
}

size_t shell_words_bytes_before(const char *line, size_t count) {
  size_t bytes = 0;
  for (; count > 0 && line[bytes]; count--) {
    bytes++;
    while ((line[bytes] & 0xc0) == 0x80)
      bytes++;
  }
  return bytes;
}
