/* What the command table has to say about itself. Each string is in the given arena, or static. */
#pragma once

#include "base/text.h"
#include "command/command.h"

/* Options that several commands take together. */
struct option_group {
  const char *title;
  option_set options;
};

/* It ends with an entry whose title is null. */
extern const struct option_group OPTION_GROUPS[];

/* The title of the shared options that are in no group. */
#define OTHER_OPTIONS_TITLE "Others"

/* Says what EXPR stands for, in a few lines. */
extern const char HELP_ON_EXPRESSIONS[];

/* Each returns what a user types: `tensor find EXPR TEST`, and `--limit N`. */
const char *help_spell_command(struct arena *arena, const struct command *command);
const char *help_spell_option(struct arena *arena, enum option_id id);

/* Returns what the option does, and then any default in parentheses. */
const char *help_explain_option(struct arena *arena, enum option_id id);

/* Returns the options that more than one command takes; and those of them that are in no group. */
option_set help_shared_options(void);
option_set help_ungrouped_shared_options(void);

/* Returns a sentence that names the command's shared options, each between two `quote`s, but for a
 * whole group, which has its title. Returns null if it has none. */
const char *help_name_shared_options(struct arena *arena, const struct command *command,
                                     const char *quote);

/* Adds the command reference, in Markdown. */
void help_write_reference(struct text *text);
