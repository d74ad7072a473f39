#include "tool/man_page.h"

#include "base/numbers.h"
#include "command/help.h"
#include "command/table.h"
#include "tensorloupe.h"
#include "tool/usage.h"

#include <ctype.h>

struct entry {
  const char *term, *meaning;
};

static const struct entry ENVIRONMENT[] = {
    {.term = "GDB, LLDB",
     .meaning = "The programs that \"tensorloupe gdb\" and \"tensorloupe lldb\" start. By "
                "default they are those on PATH."},
    {.term = "CXX", .meaning = "The compiler that generates a layout. By default it is c++."},
    {.term = "TMPDIR",
     .meaning = "Where compressed files are unpacked, by default /var/tmp; and where a layout's "
                "probe is compiled, by default /tmp."},
    {.term = "HOME", .meaning = "The folder that ~ stands for."},
    {.term = "XDG_CONFIG_HOME, XDG_CACHE_HOME",
     .meaning = "They take the place of ~/.config and ~/.cache below."},
    {.term = "NO_COLOR, TERM",
     .meaning = "A plot has no colour by default if NO_COLOR is set, or TERM is dumb."},
    {.term = "COMP_LINE, COMP_POINT", .meaning = "bash gives the line to complete in these."},
};

static const struct entry FILES[] = {
    {.term = "~/.gdbinit, ~/.config/gdb/gdbinit, ~/.lldbinit",
     .meaning = "The init files that \"tensorloupe setup\" edits. The second hides the first, if "
                "it exists."},
    {.term = "~/.config/tensorloupe/types.yaml", .meaning = "Descriptions of your own types."},
    {.term = ".tensorloupe.yaml",
     .meaning = "The same for a project, in the working folder or the nearest one above it."},
    {.term = "~/.cache/tensorloupe/layouts/", .meaning = "The layouts that you have generated."},
};

static const struct entry EXIT_STATUSES[] = {
    {.term = "0", .meaning = "Done."},
    {.term = "1",
     .meaning = "It failed, for at least one core or process. The cause is on standard error."},
    {.term = "2", .meaning = "The arguments before the command are wrong."},
    {.term = "3",
     .meaning = "Done in part: something could not be read, as in a core that is cut short."},
    {.term = "128 + N", .meaning = "Stopped by signal N."},
};

static const struct entry EXAMPLES[] = {
    {.term = "tensorloupe core core.1234", .meaning = "Say why a run crashed."},
    {.term = "tensorloupe core core.1234 list --nonfinite",
     .meaning = "List the tensors that hold a NaN or an infinity."},
    {.term = "tensorloupe pid 4711 save model rescued.safetensors",
     .meaning = "Save the model of a run that hangs."},
    {.term = "tensorloupe gdb -ex 'tensor catch nan' -ex run --args python train.py",
     .meaning = "Stop at the operator that makes a NaN."},
};

/* roff takes a dot at the start of a line for a request, and sets the others as typography, which
 * could not be pasted into a shell. */
static void add_escaped(struct text *text, const char *string) {
  for (const char *at = string; *at; at++) {
    if (*at == '.' && (at == string || at[-1] == '\n'))
      text_add(text, "\\&.");
    else if (*at == '\\')
      text_add(text, "\\e");
    else if (*at == '-')
      text_add(text, "\\-");
    else if (*at == '\'')
      text_add(text, "\\(aq");
    else if (*at == '~')
      text_add(text, "\\(ti");
    else
      text_add_span(text, at, 1);
  }
}

static void add_line(struct text *text, const char *line) {
  add_escaped(text, line);
  text_add(text, "\n");
}

static void add_paragraph(struct text *text, const char *paragraph) {
  text_add(text, ".PP\n");
  add_line(text, paragraph);
}

static void add_entry(struct text *text, const char *term, const char *meaning) {
  text_add(text, ".TP\n\\fB");
  add_escaped(text, term);
  text_add(text, "\\fR\n");
  add_line(text, meaning);
}

static void add_entries(struct text *text, const char *title, const struct entry *entries,
                        size_t count) {
  text_format(text, ".SH %s\n", title);
  for (size_t i = 0; i < count; i++)
    add_entry(text, entries[i].term, entries[i].meaning);
}

static void add_introduction(struct text *text) {
  text_add(text, ".\\\" Generated from the tables of commands: run `make docs`.\n"
                 ".TH TENSORLOUPE 1 \"\" \"tensorloupe " TL_VERSION "\"\n"
                 ".nh\n"
                 ".ad l\n"
                 ".SH NAME\n"
                 "tensorloupe \\- show tensors in GDB and LLDB by reading memory only\n"
                 ".SH SYNOPSIS\n"
                 ".nf\n");
  for (const struct tool_usage *usage = TOOL_USAGES; usage->name; usage++)
    add_line(text, usage_spell(text->arena, usage));
  text_add(text, ".fi\n.SH DESCRIPTION\n");
  add_line(text, "tensorloupe shows the tensors of a live process, a remote target or a core. It "
                 "runs nothing in the program, and needs no debug build.");
  add_paragraph(text, "In GDB and LLDB it adds the command \"tensor\". The same COMMANDS need no "
                      "debugger after \"tensorloupe core FILE\" or \"tensorloupe pid N\".");
}

static void add_subcommand(struct text *text, const struct tool_usage *usage) {
  char *sentence = arena_format(text->arena, "%s%s", usage->summary,
                                string_ends_with(usage->summary, ".") ? "" : ".");
  sentence[0] = (char)toupper((unsigned char)sentence[0]);
  add_entry(text, usage_spell(text->arena, usage), sentence);
  if (usage->details)
    add_line(text, usage->details);
  const struct tool_option *option = usage_options_to_show(usage);
  if (!option->name)
    return;
  text_add(text, ".RS\n");
  for (; option->name; option++)
    add_entry(text, usage_spell_option(text->arena, option), option->help);
  text_add(text, ".RE\n");
}

static void add_options(struct text *text, option_set options) {
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if (options & option_bit(id))
      add_entry(text, help_spell_option(text->arena, id), help_explain_option(text->arena, id));
}

static void add_command(struct text *text, const struct command *command) {
  struct arena *arena = text->arena;
  text_add(text, ".SS ");
  add_line(text, help_spell_command(arena, command));
  add_line(text, arena_format(arena, "%s.", command->summary));
  if (command->details)
    add_line(text, command->details);
  add_options(text, command->options & ~help_shared_options());
  const char *shared = help_name_shared_options(arena, command, "");
  if (shared)
    add_paragraph(text, shared);
}

static void add_commands(struct text *text) {
  text_add(text, ".SH COMMANDS\n");
  add_line(text, HELP_ON_EXPRESSIONS);
  add_line(text, "Options follow it, and their defaults are in parentheses.");
  for (const struct command *const *command = COMMANDS; *command; command++)
    add_command(text, *command);
  for (const struct command *const *command = JOB_COMMANDS; *command; command++)
    add_command(text, *command);
  text_add(text, ".SH SHARED OPTIONS\n");
  for (const struct option_group *group = OPTION_GROUPS; group->title; group++) {
    text_format(text, ".SS %s\n", group->title);
    add_options(text, group->options);
  }
  text_add(text, ".SS " OTHER_OPTIONS_TITLE "\n");
  add_options(text, help_ungrouped_shared_options());
}

void man_page_write(struct text *text) {
  add_introduction(text);
  text_add(text, ".SH SUBCOMMANDS\n");
  for (const struct tool_usage *usage = TOOL_USAGES; usage->name; usage++)
    add_subcommand(text, usage);
  add_commands(text);
  add_entries(text, "EXIT STATUS", EXIT_STATUSES, COUNT_OF(EXIT_STATUSES));
  add_entries(text, "ENVIRONMENT", ENVIRONMENT, COUNT_OF(ENVIRONMENT));
  add_entries(text, "FILES", FILES, COUNT_OF(FILES));
  add_entries(text, "EXAMPLES", EXAMPLES, COUNT_OF(EXAMPLES));
  text_add(text, ".SH SEE ALSO\n.BR gdb (1),\n.BR lldb (1),\n.BR core (5)\n");
  add_paragraph(text, "The guides are in share/doc/tensorloupe, under the installation's prefix.");
}
