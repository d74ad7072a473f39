/* Every type that has a printer: built in, or described by the user. It lasts for the session. */
#pragma once

#include "adapters/described/description.h"
#include "adapters/printers.h"

struct registry_entry {
  struct registry_entry *next;
  struct printer printer;                /* its glob is in normal form */
  const struct description *description; /* null if it is written in C */
};

struct registry_note {
  struct registry_note *next;
  const char *file, *text;
};

struct registry {
  struct arena arena;
  struct registry_entry *entries; /* the first that matches wins */
  struct registry_note *problems;
  struct registry_note *disabled; /* names of libraries, and globs */
  const char *folder;             /* the working folder that was last searched from */
  const char *nearest_file;       /* what was found there, or null */
};

/* Loads the built-in types and the user's standing files, when first asked or in a new folder. */
struct registry *registry_of(struct target *target);
void registry_destroy(struct registry *registry);

/* Replaces what came from that file before. Returns how many entries it added, and notes what is
 * wrong with the rest among the problems. `file` receives the name that they go by. */
int registry_load(struct target *target, const char *path, const char **file);

/* Null if no entry matches. This one allocates nothing, so that it can interrupt a request. */
const struct registry_entry *registry_match(const struct registry *registry, const char *type_name);
const struct printer *registry_printer(struct target *target, const struct type *type);

/* Switching off leaves a type to the debugger's other printers. Commands still read it. `name` is a
 * library, or a glob on entries or types. */
void registry_switch(struct registry *registry, const char *file, const char *name, bool enabled);
bool registry_is_enabled(const struct registry *registry, const struct registry_entry *entry,
                         const char *type_name);
bool registry_entry_goes_by(const struct registry_entry *entry, const char *name);
