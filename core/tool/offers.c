#include "tool/offers.h"

#include "command/help.h"
#include "command/table.h"
#include "command/words.h"
#include "tensorloupe.h"
#include "tool/inspection.h"
#include "tool/tool.h"
#include "tool/usage.h"

#include <string.h>

struct completing {
  struct arena *arena;
  char **words; /* it ends with the one that is being typed, and then null */
  size_t count;
  const char *typed;
  const char *previous; /* empty for the first word */
  const char *prefix;   /* `--option=`, where the value is being typed in the same word */
  struct array offers;
};

static void offer(struct completing *completing, const char *word, const char *meaning) {
  if (!string_starts_with(word, completing->typed))
    return;
  struct offer new = {.word = arena_format(completing->arena, "%s%s", completing->prefix, word),
                      .meaning = meaning};
  const struct offer *known = completing->offers.items;
  bool is_option = string_starts_with(word, "--"); /* a command may share one with its subcommand */
  for (size_t i = 0; is_option && i < completing->offers.count; i++)
    if (string_equals(known[i].word, new.word))
      return;
  array_append(&completing->offers, &new, 1);
}

/* `choices` is as in `ID|all`, where capitals stand for something that cannot be offered. */
static void offer_choices(struct completing *completing, const char *choices) {
  char *rest = arena_format(completing->arena, "%s", choices);
  while (rest) {
    const char *choice = strsep(&rest, "|");
    if (string_equals(choice, string_lower(completing->arena, choice)))
      offer(completing, choice, NULL);
  }
}

static void offer_commands(struct completing *completing, const struct command *const *commands) {
  for (; *commands; commands++)
    offer(completing, (*commands)->name, (*commands)->summary);
}

/* Returns whether the word is an option's value, so that nothing else may be offered. */
static bool offer_own_options(struct completing *completing, const struct tool_option *options) {
  for (const struct tool_option *option = options; option && option->name; option++) {
    if (option->value && string_equals(completing->previous, option->name)) {
      offer_choices(completing, option->value);
      return true;
    }
  }
  for (const struct tool_option *option = options; option && option->name; option++)
    if (*completing->typed == '-')
      offer(completing, option->name, option->help);
  return false;
}

/* Null if the word is not one of the command's options. */
static const char *meaning_of_option(struct arena *arena, const struct command *command,
                                     const char *word) {
  if (!string_starts_with(word, "--"))
    return NULL;
  int id = options_find(word + strlen("--"), command->options);
  return id == NO_SUCH_OPTION ? NULL : help_explain_option(arena, (enum option_id)id);
}

/* `lines` is what the library offers for `command`. */
static void offer_lines(struct completing *completing, const struct command *command,
                        const char *lines) {
  char *rest = arena_format(completing->arena, "%s", lines);
  while (rest) {
    /* The shell would take the quotes out of a key, which is understood without them. */
    const char *word = string_replace_all(completing->arena, strsep(&rest, "\n"), "'", "");
    if (*word)
      offer(completing, word, meaning_of_option(completing->arena, command, word));
  }
}

/* Options and their values need no program, so they come even where that cannot be read. */
static void offer_without_program(struct completing *completing, const struct command *command,
                                  const char *line) {
  struct tl_session *session = tl_session_create(&(struct tl_host){.size = sizeof(struct tl_host)});
  const char *lines;
  if (session && tl_complete(session, line, &lines) == TL_OK)
    offer_lines(completing, command, lines);
  tl_session_destroy(session);
}

static const struct command *command_of(const struct inspection *asked) {
  for (const struct command *const *command = COMMANDS; *command; command++)
    if (inspection_runs(asked, *command))
      return *command;
  return &compare_command;
}

/* Returns whether they are valid. If not, `asked` has as much as could be read. */
static bool parse_finished_words(const struct completing *completing, struct inspection *asked) {
  size_t count = completing->count - 1;
  char **finished = ARENA_NEW(completing->arena, char *, count + 1);
  memcpy((void *)finished, (const void *)completing->words, count * sizeof *finished);
  return inspection_parse(asked, (int)count, finished, completing->arena, &(struct error){0});
}

static void offer_for_inspection(struct completing *completing) {
  struct inspection asked;
  bool is_valid = parse_finished_words(completing, &asked);
  if (asked.subject_count == 0)
    return;
  if (asked.is_by_default || asked.line.length == 0) {
    offer_commands(completing, COMMANDS);
    offer(completing, compare_command.name, compare_command.summary);
    return;
  }
  text_format(&asked.line, " %s", completing->typed);
  const struct command *command = command_of(&asked);
  if (is_valid && *completing->typed != '-')
    offer_lines(completing, command, tool_offers_for(&asked, completing->arena));
  if (completing->offers.count == 0 || *completing->typed == '-')
    offer_without_program(completing, command, asked.line.data);
}

static void offer_first_argument(struct completing *completing, const struct tool_usage *usage) {
  if (string_equals(usage->name, "help")) {
    offer_commands(completing, COMMANDS);
    offer_commands(completing, JOB_COMMANDS);
  } else if (string_equals(usage->name, "layout")) {
    offer(completing, "generate", usage->summary);
  } else if (string_equals(usage->name, "completion")) {
    offer_choices(completing, usage->arguments);
  }
}

static void offer_arguments(struct completing *completing, const struct tool_usage *usage) {
  if (offer_own_options(completing, usage->options))
    return;
  if (completing->count == 2)
    offer_first_argument(completing, usage);
  if (string_equals(usage->name, "core") || string_equals(usage->name, "pid"))
    offer_for_inspection(completing);
  else if (string_equals(usage->name, "setup"))
    offer_choices(completing, "gdb|lldb");
  else if (string_equals(usage->name, "merge") && *completing->typed == '-')
    offer_without_program(completing, &merge_command,
                          arena_format(completing->arena, "merge %s", completing->typed));
}

static void offer_subcommands(struct completing *completing) {
  for (const struct tool_usage *usage = TOOL_USAGES; usage->name; usage++)
    if (usage_find(usage->name) == usage)
      offer(completing, usage->name, usage->summary);
}

/* `--option=VALUE`, if it is being typed, becomes two words. */
static struct completing begin(struct arena *arena, char *const *words, size_t count) {
  struct completing completing = {.arena = arena,
                                  .words = ARENA_NEW(arena, char *, count + 2),
                                  .count = count,
                                  .prefix = "",
                                  .offers = array_create(arena, sizeof(struct offer))};
  for (size_t i = 0; i < count - 1; i++)
    completing.words[i] = arena_format(arena, "%s", words_path(arena, words[i]));
  char *last = words[count - 1];
  completing.words[count - 1] = last;
  char *equals = string_starts_with(last, "--") ? strchr(last, '=') : NULL;
  if (equals) {
    completing.prefix = arena_copy(arena, last, (size_t)(equals + 1 - last));
    completing.words[count - 1] = arena_copy(arena, last, (size_t)(equals - last));
    completing.words[completing.count++] = equals + 1;
  }
  completing.typed = completing.words[completing.count - 1];
  completing.previous = completing.count > 1 ? completing.words[completing.count - 2] : "";
  return completing;
}

struct array offers_for(struct arena *arena, char *const *words, size_t count) {
  struct completing completing = begin(arena, words, count);
  const struct tool_usage *usage = usage_find(completing.words[0]);
  if (completing.count == 1)
    offer_subcommands(&completing);
  else if (usage)
    offer_arguments(&completing, usage);
  return completing.offers;
}
