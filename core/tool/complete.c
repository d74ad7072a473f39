/* `tensorloupe complete`, which bash runs at each Tab. It gives the line in COMP_LINE, and as its
 * second argument the end of the line that it will replace. With no offer, it completes a file. */
#include "base/array.h"
#include "base/numbers.h"
#include "command/table.h"
#include "tool/inspection.h"
#include "tool/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The last word is empty if the line ends with a space. The list ends with null. */
static struct array split_words(struct arena *arena, char *line) {
  struct array words = array_create(arena, sizeof(char *));
  while (line) {
    char *word = strsep(&line, " ");
    if (*word || !line)
      array_append(&words, (const void *)&word, 1);
  }
  array_append(&words, (const void *)&line, 1);
  words.count--;
  return words;
}

/* The shell would take the quotes out of a key, which is understood without them. */
static void print_offer(const char *offer, size_t length, size_t skipped) {
  for (size_t i = skipped; i < length; i++)
    if (offer[i] != '\'')
      putchar(offer[i]);
  putchar('\n');
}

int tool_complete(int count, char **arguments, struct arena *arena, struct error *error) {
  const char *line = getenv("COMP_LINE");
  const char *point = getenv("COMP_POINT");
  if (!line || !point || count < 3) {
    error_set(
        error, ERROR_REFUSED,
        "this is for bash, after: complete -o default -C \"tensorloupe complete\" tensorloupe");
    return STATUS_USAGE;
  }
  struct array split =
      split_words(arena, arena_copy(arena, line, strnlen(line, strtoul(point, NULL, 10))));
  char **words = split.items;
  const char *typed = words[split.count - 1];
  if (split.count < 4 || (!string_equals(words[1], "core") && !string_equals(words[1], "pid")))
    return STATUS_OK;
  struct inspection asked;
  if (!inspection_parse(&asked, (int)split.count - 1, words + 1, arena, &(struct error){0}) ||
      !strchr(asked.line.data, ' ')) {
    for (const struct command *const *command = COMMANDS; *command; command++)
      if (string_starts_with((*command)->name, typed))
        puts((*command)->name);
    if (string_starts_with(compare_command.name, typed))
      puts(compare_command.name);
    return STATUS_OK;
  }
  size_t skipped = strlen(typed) - MIN(strlen(arguments[2]), strlen(typed));
  for (const char *offer = tool_offers_for(&asked, arena); *offer;
       offer += strcspn(offer, "\n") + 1)
    if (*offer != '\n')
      print_offer(offer, strcspn(offer, "\n"), skipped);
  return STATUS_OK;
}
