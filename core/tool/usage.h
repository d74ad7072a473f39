/* How the executable is used: the table that --help, the man page and completion come from. */
#pragma once

#include "base/text.h"

struct tool_option {
  const char *name;  /* with its dashes */
  const char *value; /* its placeholder, or its choices as in `a|b`; null if it takes none */
  const char *help;
};

/* One way to use a subcommand, which may have several. */
struct tool_usage {
  const char *name;
  const char *arguments; /* may be empty */
  const char *summary;
  const char *details; /* for the man page; may be null */
  /* May be null. Where neighbours share them, they are shown once, after the last. */
  const struct tool_option *options;
};

/* This list and each list of options end with an entry whose name is null. */
extern const struct tool_usage TOOL_USAGES[];

/* Returns the first usage of the subcommand with this name, or null. */
const struct tool_usage *usage_find(const char *name);

/* Returns the options that are to be shown after this usage. The list may be empty. */
const struct tool_option *usage_options_to_show(const struct tool_usage *usage);

/* Each returns what a user types, in `arena`: `tensorloupe core FILE`, and `--sysroot FOLDER`. */
const char *usage_spell(struct arena *arena, const struct tool_usage *usage);
const char *usage_spell_option(struct arena *arena, const struct tool_option *option);

/* Returns what --help prints, in `arena`. */
const char *usage_summary(struct arena *arena);
