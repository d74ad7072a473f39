#include "command/help.h"

#include "base/numbers.h"
#include "command/table.h"
#include "render/forms/fields.h"

#include <string.h>

const struct option_group OPTION_GROUPS[] = {
    {.title = "Printing", .options = PRINT_OPTIONS},
    {.title = "Styles", .options = STYLE_OPTIONS},
    {.title = "Raw pointers", .options = RAW_OPTIONS},
    {0},
};

const char HELP_ON_EXPRESSIONS[] =
    "EXPR is a tensor, a pointer to one, its PyObject, or the address of any of these;\n"
    "or an array or vector of numbers. It may use C's operators, PyTorch's brackets, and\n"
    "accessors and views such as t.size(0) and t.T.";

static const char *usage_of(struct arena *arena, const struct command *command) {
  if (!*command->arguments)
    return command->name;
  return arena_format(arena, "%s %s", command->name, command->arguments);
}

const char *help_spell_command(struct arena *arena, const struct command *command) {
  if (command->shell_usage)
    return command->shell_usage;
  return arena_format(arena, "tensor %s", usage_of(arena, command));
}

const char *help_spell_option(struct arena *arena, enum option_id id) {
  const struct option_spec *spec = &OPTION_SPECS[id];
  if (spec->takes == TAKES_NOTHING)
    return arena_format(arena, "--%s", spec->name);
  return arena_format(arena, "--%s %s", spec->name, spec->value);
}

/* A choice that starts out as none of its choices depends on something else, as --style does. */
static bool has_default(const struct option_spec *spec) {
  return spec->takes == TAKES_INTEGER || (spec->takes == TAKES_CHOICE && spec->initial >= 0);
}

const char *help_explain_option(struct arena *arena, enum option_id id) {
  const struct option_spec *spec = &OPTION_SPECS[id];
  if (!has_default(spec))
    return spec->help;
  struct options initial = options_initial();
  return arena_format(arena, "%s (%s)", spec->help, options_value_text(arena, &initial, id));
}

static void explain(const struct command *command, struct text *text) {
  text_format(text, "%s\n\n%s.", help_spell_command(text->arena, command), command->summary);
  if (command->details)
    text_format(text, "\n%s", command->details);
  if (command->options)
    text_add(text, "\n");
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if (command->options & option_bit(id))
      text_format(text, "\n  %-32s %s", help_spell_option(text->arena, id),
                  help_explain_option(text->arena, id));
}

static void list_commands(struct text *text) {
  enum { USAGE_WIDTH = 28 };
  text_add(text,
           "tensor COMMAND shows tensors by reading memory. It runs nothing in the program.\n\n");
  for (const struct command *const *command = COMMANDS; *command; command++) {
    const char *usage = usage_of(text->arena, *command);
    if (strlen(usage) > USAGE_WIDTH) {
      text_format(text, "  %s\n", usage);
      usage = "";
    }
    text_format(text, "  %-*s %s\n", USAGE_WIDTH, usage, (*command)->summary);
  }
  text_format(text, "\n%s\n", HELP_ON_EXPRESSIONS);
  text_add(text, "Options follow it: \"tensor help COMMAND\" lists them.\n"
                 "For several ranks, the tensorloupe executable also has compare and merge.");
}

static bool run(struct invocation *invocation) {
  struct text text = text_create(invocation->request->arena);
  if (*invocation->arguments) {
    const struct command *command = table_find(invocation->request, invocation->arguments);
    if (!command)
      return false;
    explain(command, &text);
  } else {
    list_commands(&text);
  }
  return command_say(invocation, text.data);
}

const struct command help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .summary = "List the commands, or explain one",
    .run = run,
    .form = form_message,
};

/* ---- The reference */

option_set help_shared_options(void) {
  const struct command *const *tables[] = {COMMANDS, JOB_COMMANDS};
  option_set seen = 0;
  option_set shared = 0;
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const struct command *const *command = tables[i]; *command; command++) {
      shared |= seen & (*command)->options;
      seen |= (*command)->options;
    }
  }
  return shared;
}

option_set help_ungrouped_shared_options(void) {
  option_set options = help_shared_options();
  for (const struct option_group *group = OPTION_GROUPS; group->title; group++)
    options &= ~group->options;
  return options;
}

const char *help_name_shared_options(struct arena *arena, const struct command *command,
                                     const char *quote) {
  option_set unnamed = command->options & help_shared_options();
  if (!unnamed)
    return NULL;
  struct text names = text_create(arena);
  for (const struct option_group *group = OPTION_GROUPS; group->title; group++) {
    if ((unnamed & group->options) == group->options) {
      text_format(&names, "%s%s", names.length ? ", " : "", group->title);
      unnamed &= ~group->options;
    }
  }
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if (unnamed & option_bit(id))
      text_format(&names, "%s%s--%s%s", names.length ? ", " : "", quote, OPTION_SPECS[id].name,
                  quote);
  return arena_format(arena, "Shared options: %s.", names.data);
}

static void add_options(option_set options, struct text *text) {
  if (options)
    text_add(text, "\n");
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if (options & option_bit(id))
      text_format(text, "- `%s`: %s\n", help_spell_option(text->arena, id),
                  help_explain_option(text->arena, id));
}

static void add_section(const struct command *command, struct text *text) {
  text_format(text, "\n## `%s`\n\n%s.\n", help_spell_command(text->arena, command),
              command->summary);
  if (command->details)
    text_format(text, "%s\n", command->details);
  add_options(command->options & ~help_shared_options(), text);
  const char *shared = help_name_shared_options(text->arena, command, "`");
  if (shared)
    text_format(text, "\n%s\n", shared);
}

void help_write_reference(struct text *text) {
  text_add(text,
           "# Command reference\n\n<!-- Generated from the command table: run `make docs`. -->\n\n"
           "Each `tensor` command is the same in GDB and LLDB. Options follow the expression; "
           "defaults are in parentheses.\n"
           "Those that several commands take are explained once, under "
           "[Shared options](#shared-options).\n"
           "[Expressions](expressions.md) explains EXPR, and [Using tensorloupe](usage.md) the "
           "output.\n");
  for (const struct command *const *command = COMMANDS; *command; command++)
    add_section(*command, text);
  for (const struct command *const *command = JOB_COMMANDS; *command; command++)
    add_section(*command, text);
  text_add(text, "\n## Shared options\n");
  for (const struct option_group *group = OPTION_GROUPS; group->title; group++) {
    text_format(text, "\n### %s\n", group->title);
    add_options(group->options, text);
  }
  text_add(text, "\n### " OTHER_OPTIONS_TITLE "\n");
  add_options(help_ungrouped_shared_options(), text);
}
