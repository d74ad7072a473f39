/* `tensorloupe complete`, which a shell runs at each Tab, and `tensorloupe completion`, which
 * prints the script that makes it do so. */
#include "tool/complete.h"

#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tool/offers.h"
#include "tool/own_files.h"
#include "tool/shell_words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* zsh and fish give the words, and show each offer's meaning, which follows a tab. */
static void answer_with_meanings(struct arena *arena, char *const *words, size_t count) {
  struct array found = offers_for(arena, words, count);
  const struct offer *offers = found.items;
  for (size_t i = 0; i < found.count; i++) {
    if (offers[i].meaning)
      printf("%s\t%s\n", offers[i].word, offers[i].meaning);
    else
      puts(offers[i].word);
  }
}

/* bash gives the line. It replaces only `replaced`, the end of the last word, since it also breaks
 * words at `:` and `=`. It puts an offer in as it is, so a space in a file's name needs escaping.
 */
static void answer_bash(struct arena *arena, const char *line, const char *replaced) {
  struct array split = shell_words_split(arena, line);
  if (split.count < 2)
    return;
  char **words = split.items;
  size_t typed_length = strlen(words[split.count - 1]);
  bool is_quoted = string_ends_with(line, arena_format(arena, "'%s", replaced)) ||
                   string_ends_with(line, arena_format(arena, "\"%s", replaced));
  const char *plain = is_quoted ? replaced : *(char **)shell_words_split(arena, replaced).items;
  size_t kept = typed_length - MIN(strlen(plain), typed_length);
  struct array found = offers_for(arena, words + 1, split.count - 1);
  const struct offer *offers = found.items;
  for (size_t i = 0; i < found.count; i++) {
    const char *rest = offers[i].word + kept;
    /* bash is told to add no space, since a name may go on. A command or an option cannot. */
    bool is_finished = found.count == 1 && offers[i].meaning && !is_quoted;
    printf("%s%s\n", is_quoted ? rest : string_replace_all(arena, rest, " ", "\\ "),
           is_finished ? " " : "");
  }
}

int tool_complete(int count, char **arguments, struct arena *arena, struct error *error) {
  if (count > 2 && string_equals(arguments[1], "--words")) {
    answer_with_meanings(arena, arguments + 2, (size_t)count - 2);
    return STATUS_OK;
  }
  const char *line = getenv("COMP_LINE");
  const char *point = getenv("COMP_POINT");
  if (!line || !point || count < 3) {
    error_set(error, ERROR_REFUSED,
              "a shell runs this at each Tab, once it has read \"tensorloupe completion SHELL\"");
    return STATUS_USAGE;
  }
  size_t length = shell_words_bytes_before(line, strtoul(point, NULL, 10));
  answer_bash(arena, arena_copy(arena, line, length), arguments[2]);
  return STATUS_OK;
}

int tool_completion(int count, char **arguments, struct arena *arena, struct error *error) {
  enum { SCRIPT_LIMIT = 64 << 10 };
  const char *shell = arguments[1];
  if (count != 2 || !string_has_word("bash zsh fish", shell, strlen(shell))) {
    error_set(error, ERROR_REFUSED, "usage: tensorloupe completion bash|zsh|fish");
    return STATUS_USAGE;
  }
  const char *path =
      own_files_find(arena, arena_format(arena, "scripts/completion.%s", shell), error);
  const char *script = path ? files_read(arena, path, SCRIPT_LIMIT, NULL, error) : NULL;
  if (!script)
    return STATUS_FAILED;
  fputs(script, stdout);
  return STATUS_OK;
}
