/* Every type that has a printer: built in, or described by the user. The registry lasts for the
 * session, and everything in it is in its own arena. */
#pragma once

#include "adapters/described/description.h"
#include "adapters/printers.h"

struct registry_entry {
  struct registry_entry *next;
  struct printer printer; /* its glob is in normal form (see type_name.h) */
};

/* A piece of text, and the file that it came from. */
struct registry_note {
  struct registry_note *next;
  const char *file; /* null if it came from a command */
  const char *text;
};

struct registry {
  struct arena arena;
  struct registry_entry *entries; /* newest first; the first that matches wins */
  struct registry_note *problems; /* what is wrong with the files that were loaded */
  struct registry_note *disabled; /* the names that registry_switch has switched off */
  bool has_tried_user_file;
  const char *folder;       /* the working folder when .tensorloupe.yaml was last looked for */
  const char *nearest_file; /* the one that was found there or above, or null */
};

/* Returns a registry of the built-in types, never null. Whenever it cannot allocate, now or later,
 * it jumps to `out_of_memory`. */
struct registry *registry_create(jmp_buf *out_of_memory);

/* Call this before a request uses the registry. The first call loads the user's types.yaml.
 * Whenever the working folder has changed, it loads the nearest .tensorloupe.yaml in place of the
 * last. Problems in those files are shown to the user at once, and set no error. */
void registry_refresh(struct registry *registry, struct request *request);

/* Frees the registry and everything in it. `registry` may be null. */
void registry_destroy(struct registry *registry);

/* Loads the descriptions at `path`, replacing any that came from that file before, and returns how
 * many it added. What is wrong with the file goes into `problems`, not into the request's error.
 * `*file` receives the name, owned by the registry, that its entries and problems carry. */
int registry_load(struct registry *registry, struct program *program, const char *path,
                  const char **file);

/* Returns the entry for the type called `type_name`, in any spelling, or null if none matches. It
 * allocates nothing, so it is safe to call in the middle of another request. */
const struct registry_entry *registry_match(const struct registry *registry, const char *type_name);

/* Returns the printer for a struct or enum type, even if it is switched off, or null. It may be one
 * that the type inherits from a base. It refreshes the registry first. */
const struct printer *registry_printer(struct registry *registry, struct program *program,
                                       struct type *type);

/* Reads `value` with that printer, as item_read does. Returns false, and sets no error, if its type
 * has none. */
bool registry_read(struct registry *registry, struct program *program, struct value value,
                   struct item *item);

/* Switches `name` on or off: a library, or a glob on entries or types. A type that is switched off
 * is left to the debugger's other printers, though commands still read it. `file` is the file that
 * asks for this, or null; it is not copied. */
void registry_switch(struct registry *registry, const char *file, const char *name, bool enabled);

/* Whether neither `entry` nor the type called `type_name` has been switched off. */
bool registry_is_enabled(const struct registry *registry, const struct registry_entry *entry,
                         const char *type_name);

/* Whether `name`, in normal form, refers to `entry`: as its library, as its glob, as a glob that
 * matches its glob, or as its template's name without the arguments. */
bool registry_entry_goes_by(const struct registry_entry *entry, const char *name);
