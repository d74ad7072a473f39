/* A library whose classes are incomplete in its users' debug information, so that tables stand in.
 */
#pragma once

#include "layout/layout.h"
#include "target/symbols.h"

/* What its exported symbols say about a build. Stripping leaves them. */
struct build_identity {
  struct module *library;
  const char *traits; /* shared by the builds of one release */
  bool new_strings;   /* _GLIBCXX_USE_CXX11_ABI */
  uint64_t build;     /* of these very libraries */
  uint64_t root_size; /* of the schema's first type; 0 if they do not say */
  int major, minor;   /* likewise */
};

/* Where an installation keeps things. The patterns are globs. */
struct framework_files {
  const char *library_folders; /* under a package's folder or a prefix */
  const char *companion;       /* beside the library; may be null */
  const char *include_folders; /* from the library's folder */
  const char *release_files;   /* from the include folder */
  const char *major, *minor;   /* the text before each number there */
  const char *compiler_flag;   /* may be null */
};

struct framework {
  const char *title;
  const char *stem; /* its main library is STEM.so, or STEM-HASH.so if a packager copied it */
  struct schema schema;
  struct framework_files files;
  /* Fills in the rest from `library`. False if that is not what its name says. */
  bool (*identify)(struct target *target, struct build_identity *identity);
  /* Tries a layout on what is known in advance. `library` is null if linked statically. */
  bool (*fits)(struct target *target, const struct layout *layout, struct module *library);
};

/* Null if the target has not loaded it as a shared library. */
struct module *framework_library(struct target *target, const struct framework *framework);

/* False, with no error, if it is not loaded. */
bool framework_identify(struct target *target, const struct framework *framework,
                        struct build_identity *identity);

/* For `identify`: takes `build` and `new_strings` from the library's symbols, and returns a hash of
 * the functions whose mangled names go on, after `_ZN`, with one of `scopes`, which ends with null.
 * A scope that names a class ends with a space. */
uint32_t framework_survey(struct target *target, struct build_identity *identity,
                          const char *const *scopes);

const char *framework_fingerprint(struct arena *arena, const struct build_identity *identity);
