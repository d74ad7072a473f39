#include "session/completion.h"

#include "base/attempt.h"
#include "command/table.h"

#include <string.h>

struct completion {
  const char *typed; /* the start of the word that is being completed */
  struct text offers;
};

static void offer(struct completion *completion, const char *word) {
  if (string_starts_with(word, completion->typed))
    text_format(&completion->offers, "%s\n", word);
}

/* `choices` is as in `a|b`. */
static void offer_each(struct completion *completion, const char *choices) {
  char *rest = arena_copy(completion->offers.arena, choices, strlen(choices));
  while (rest)
    offer(completion, strsep(&rest, "|"));
}

static void offer_values(struct completion *completion, const char *name, option_set allowed) {
  int id = options_find(name, allowed);
  if (id != NO_SUCH_OPTION && OPTION_SPECS[id].takes == TAKES_CHOICE)
    offer_each(completion, OPTION_SPECS[id].value);
}

static void offer_names(struct completion *completion, const char *prefix, option_set options) {
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if (options & option_bit(id))
      offer(completion,
            arena_format(completion->offers.arena, "%s%s", prefix, OPTION_SPECS[id].name));
}

static void offer_first_argument(struct completion *completion, const struct command *command) {
  if (command == &help_command) {
    for (const struct command *const *each = COMMANDS; *each; each++)
      offer(completion, (*each)->name);
  } else if (command == &layout_command) {
    offer(completion, "generate");
  } else if (command == &types_command) {
    offer_each(completion, "load|disable|enable");
  } else if (command == &config_command) {
    offer_names(completion, "", SETTINGS);
  }
}

static const char *last_word(const char *text) {
  const char *space = strrchr(text, ' ');
  return space ? space + 1 : text;
}

/* Null if the line names none. A command's own name is completed as the argument of help is. */
static const struct command *command_of(struct request *request, const char *words) {
  if (!*words)
    return &help_command;
  struct attempt attempt = attempt_begin(request);
  const struct command *command =
      table_find(request, arena_copy(request->arena, words, strcspn(words, " ")));
  attempt_end(attempt, ERROR_REFUSED);
  return command;
}

const char *completion_offer(struct request *request, const char *line) {
  struct completion completion = {.typed = last_word(line), .offers = text_create(request->arena)};
  const char *whole_words = string_trim(request->arena, line, (size_t)(completion.typed - line));
  const char *previous = last_word(whole_words);
  const struct command *command = command_of(request, whole_words);
  if (!command)
    return "";
  if (previous == whole_words)
    offer_first_argument(&completion, command);
  if (*completion.typed == '-')
    offer_names(&completion, "--", command->options);
  if (command == &config_command)
    offer_values(&completion, previous, SETTINGS);
  else if (string_starts_with(previous, "--"))
    offer_values(&completion, previous + strlen("--"), command->options);
  return completion.offers.data;
}
