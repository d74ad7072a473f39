#include "session/completion.h"

#include "base/attempt.h"
#include "command/table.h"
#include "session/name_completion.h"

#include <glob.h>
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

static void offer_files(struct completion *completion) {
  struct text pattern = text_create(completion->offers.arena);
  for (const char *at = completion->typed; *at; at++)
    text_format(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
  text_add(&pattern, "*");
  glob_t matches;
  if (glob(pattern.data, GLOB_MARK, NULL, &matches) == 0)
    for (size_t i = 0; i < matches.gl_pathc; i++)
      if (string_equals(matches.gl_pathv[i], string_printable(pattern.arena, matches.gl_pathv[i])))
        offer(completion, matches.gl_pathv[i]);
  globfree(&matches);
}

/* Returns whether the option takes a value that is no expression. */
static bool offer_values(struct completion *completion, const char *name, option_set allowed) {
  int id = options_find(name, allowed);
  if (id == NO_SUCH_OPTION || OPTION_SPECS[id].takes == TAKES_NOTHING)
    return false;
  if (OPTION_SPECS[id].takes == TAKES_CHOICE)
    offer_each(completion, OPTION_SPECS[id].value);
  for (size_t i = 0; (id == OPTION_DTYPE || id == OPTION_ONLY_DTYPE) && dtype_at(i); i++)
    offer(completion, dtype_at(i)->name);
  if (id == OPTION_OUT || id == OPTION_GPU_CORE || id == OPTION_LOG)
    offer_files(completion);
  return id != OPTION_SHAPE && id != OPTION_STRIDES;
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
  } else if (command == &catch_command) {
    offer_each(completion, "nan|inf|nonfinite");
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

static void offer_arguments(struct completion *completion, const struct scope *scope,
                            const struct command *command, const char *previous, bool is_first) {
  if (command == &types_command && string_equals(previous, "load"))
    offer_files(completion);
  if (!strstr(command->arguments, "EXPR") && command != &list_command && command != &whose_command)
    return;
  if (!is_first && (command == &save_command || command == &diff_command))
    offer_files(completion);
  if (is_first || command != &save_command)
    name_completion_offer(scope, completion->typed, &completion->offers);
}

const char *completion_offer(const struct scope *scope, const char *line) {
  struct request *request = scope_request(scope);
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
  else if (command == &config_command)
    offer_values(&completion, previous, SETTINGS);
  else if (!string_starts_with(previous, "--") ||
           !offer_values(&completion, previous + strlen("--"), command->options))
    offer_arguments(&completion, scope, command, previous, previous == whole_words);
  return completion.offers.data;
}
