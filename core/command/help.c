#include "command/help.h"

#include "command/table.h"
#include "render/forms/fields.h"

static const char *usage_of(struct arena *arena, const struct command *command) {
  if (!*command->arguments)
    return command->name;
  return arena_format(arena, "%s %s", command->name, command->arguments);
}

static const char *whole_usage_of(struct arena *arena, const struct command *command) {
  if (command->shell_usage)
    return command->shell_usage;
  return arena_format(arena, "tensor %s", usage_of(arena, command));
}

static const char *spelling_of(struct arena *arena, enum option_id id) {
  const struct option_spec *spec = &OPTION_SPECS[id];
  if (spec->takes == TAKES_NOTHING)
    return arena_format(arena, "--%s", spec->name);
  return arena_format(arena, "--%s %s", spec->name, spec->value);
}

/* A choice that starts out as none of its choices depends on something else, as --style does. */
static bool has_default(const struct option_spec *spec) {
  return spec->takes == TAKES_INTEGER || (spec->takes == TAKES_CHOICE && spec->initial >= 0);
}

static const char *meaning_of(struct arena *arena, enum option_id id) {
  const struct option_spec *spec = &OPTION_SPECS[id];
  if (!has_default(spec))
    return spec->help;
  struct options initial = options_initial();
  return arena_format(arena, "%s (%s)", spec->help, options_value_text(arena, &initial, id));
}

static void explain(const struct command *command, struct text *text) {
  text_format(text, "%s\n\n%s.", whole_usage_of(text->arena, command), command->summary);
  if (command->details)
    text_format(text, "\n%s", command->details);
  if (command->options)
    text_add(text, "\n");
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if (command->options & option_bit(id))
      text_format(text, "\n  %-32s %s", spelling_of(text->arena, id), meaning_of(text->arena, id));
}

static void list_commands(struct text *text) {
  text_add(text,
           "tensor COMMAND shows tensors by reading memory. It runs nothing in the program.\n\n");
  for (const struct command *const *command = COMMANDS; *command; command++)
    text_format(text, "  %-28s %s\n", usage_of(text->arena, *command), (*command)->summary);
  text_add(text,
           "\nEXPR is a tensor, a pointer to one, its PyObject, or the address of any of these;\n"
           "or an array or vector of numbers. It may use C's operators, PyTorch's brackets, and\n"
           "accessors and views such as t.size(0) and t.T.\n"
           "Options follow it: \"tensor help COMMAND\" lists them.\n"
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

static void add_section(const struct command *command, struct text *text) {
  text_format(text, "\n## `%s`\n\n%s.\n", whole_usage_of(text->arena, command), command->summary);
  if (command->details)
    text_format(text, "%s\n", command->details);
  if (command->options)
    text_add(text, "\n");
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if (command->options & option_bit(id))
      text_format(text, "- `%s`: %s\n", spelling_of(text->arena, id), meaning_of(text->arena, id));
}

void help_write_reference(struct text *text) {
  text_add(text,
           "# Command reference\n\n<!-- Generated from the command table: run `make docs`. -->\n\n"
           "Each `tensor` command is the same in GDB and LLDB. Options follow the expression; "
           "defaults are in parentheses.\n"
           "[Expressions](expressions.md) explains EXPR, and [Using tensorloupe](usage.md) the "
           "output.\n");
  for (const struct command *const *command = COMMANDS; *command; command++)
    add_section(*command, text);
  for (const struct command *const *command = JOB_COMMANDS; *command; command++)
    add_section(*command, text);
}
