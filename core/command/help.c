#include "command/help.h"

#include "command/command.h"

#include <string.h>

static const char *usage_of(struct arena *arena, const struct command *command) {
  return arena_format(arena, "%s%s%s", command->name, *command->arguments ? " " : "",
                      command->arguments);
}

static const char *spelling_of(struct arena *arena, const struct option_spec *spec) {
  return arena_format(arena, "--%s%s%s", spec->name, spec->value ? " " : "",
                      spec->value ? spec->value : "");
}

static const char *meaning_of(struct arena *arena, enum option_id id) {
  const struct option_spec *spec = &OPTION_SPECS[id];
  struct options initial = options_initial();
  bool has_default = (spec->takes == TAKES_INTEGER && spec->initial >= spec->least) ||
                     (spec->takes == TAKES_CHOICE && spec->initial >= 0);
  return has_default
             ? arena_format(arena, "%s (%s)", spec->help, options_value_text(arena, &initial, id))
             : spec->help;
}

static void describe(const struct command *command, struct text *text) {
  text_format(text, "tensor %s\n\n%s.", usage_of(text->arena, command), command->summary);
  if (command->details)
    text_format(text, "\n%s", command->details);
  text_add(text, command->options ? "\n" : "");
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if (command->options >> id & 1)
      text_format(text, "\n  %-32s %s", spelling_of(text->arena, &OPTION_SPECS[id]),
                  meaning_of(text->arena, id));
}

static bool run(struct request *request) {
  struct text *text = &request->output;
  if (*request->arguments) {
    const struct command *command = command_find(request->target, request->arguments);
    if (command)
      describe(command, text);
    return command != NULL;
  }
  text_add(text,
           "tensor COMMAND shows tensors by reading memory. It runs nothing in the program.\n\n");
  for (const struct command *const *command = COMMANDS; *command; command++)
    text_format(text, "  %-28s %s\n", usage_of(text->arena, *command), (*command)->summary);
  text_add(text,
           "\nEXPR is a tensor, a pointer to one, its PyObject, or the address of any of these.\n"
           "Options follow it: \"tensor help COMMAND\" lists them.");
  return true;
}

const struct command help_command = {"help", "[COMMAND]", "List the commands, or explain one",
                                     NULL,   0,           run};

void help_write_reference(struct text *text) {
  text_add(text,
           "# Command reference\n\n<!-- Generated from the command table: run `make docs`. -->\n\n"
           "The same in GDB and LLDB. Options follow the expression; defaults are in parentheses.\n"
           "[Using tensorloupe](usage.md) explains EXPR and the output.\n");
  for (const struct command *const *entry = COMMANDS; *entry; entry++) {
    const struct command *command = *entry;
    text_format(text, "\n## `tensor %s`\n\n%s.\n", usage_of(text->arena, command),
                command->summary);
    if (command->details)
      text_format(text, "%s\n", command->details);
    text_add(text, command->options ? "\n" : "");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
      if (command->options >> id & 1)
        text_format(text, "- `%s`: %s\n", spelling_of(text->arena, &OPTION_SPECS[id]),
                    meaning_of(text->arena, id));
  }
}

static void offer(struct text *text, const char *typed, const char *word) {
  if (string_starts_with(word, typed))
    text_format(text, "%s\n", word);
}

static void offer_each(struct text *text, const char *typed, const char *all) {
  char *choices = arena_copy(text->arena, all, strlen(all));
  for (const char *choice; (choice = strsep(&choices, "|"));)
    offer(text, typed, choice);
}

static void offer_choices(struct text *text, const char *typed, int id) {
  if (id >= 0 && OPTION_SPECS[id].takes == TAKES_CHOICE)
    offer_each(text, typed, OPTION_SPECS[id].value);
}

void help_complete(struct target *target, const char *line, struct text *text) {
  struct arena *arena = &target->arena;
  line += strspn(line, " ");
  const char *typed = strrchr(line, ' ') ? strrchr(line, ' ') + 1 : line;
  const char *before = string_trim(arena, line, (size_t)(typed - line));
  const char *previous = strrchr(before, ' ') ? strrchr(before, ' ') + 1 : before;
  const struct command *command =
      *before ? command_find(target, arena_copy(arena, before, strcspn(before, " ")))
              : &help_command;
  bool is_first_argument = previous == before;
  error_clear(&target->error);
  if (!command)
    return;
  for (size_t i = 0; command == &help_command && is_first_argument && COMMANDS[i]; i++)
    offer(text, typed, COMMANDS[i]->name);
  if (is_first_argument && (command == &layout_command || command == &types_command))
    offer_each(text, typed, command == &layout_command ? "generate" : "load|disable|enable");
  for (enum option_id id = 0; id < OPTION_COUNT; id++) {
    if (*typed == '-' && command->options >> id & 1)
      offer(text, typed, arena_format(arena, "--%s", OPTION_SPECS[id].name));
    if (command == &config_command && is_first_argument && SETTINGS >> id & 1)
      offer(text, typed, OPTION_SPECS[id].name);
  }
  if (command == &config_command)
    offer_choices(text, typed, options_find(previous, SETTINGS));
  else if (string_starts_with(previous, "--"))
    offer_choices(text, typed, options_find(previous + strlen("--"), command->options));
}
