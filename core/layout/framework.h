/* A framework is a library whose classes are incomplete in its users' debug information, so that
 * their layouts must come from tables. This file describes one, and tells its builds apart. */
#pragma once

#include "layout/layout.h"
#include "program/symbols.h"

/* What a build's exported symbols say about it. These survive stripping. */
struct build_identity {
  struct module *library; /* the framework's main library */
  const struct architecture *architecture;
  const char *traits; /* text that is the same for all builds of one release */
  bool new_strings;   /* whether it was built with _GLIBCXX_USE_CXX11_ABI */
  bool is_plain_c;    /* so that `new_strings` does not apply */
  uint64_t build;     /* a hash that differs even between builds of one release */
  uint64_t root_size; /* the size of the schema's first type; 0 if the symbols do not say */
  int major, minor;   /* the release; 0 if the symbols do not say */
};

/* Where an installation keeps what is needed to generate a table. The paths are globs. */
struct framework_files {
  const char *library_folders; /* relative to a package's folder or a prefix */
  const char *companion;       /* a second library, beside the main one; may be null */
  const char *include_folders; /* relative to the library's folder */
  const char *inner_includes;  /* one more folder to search, inside that one; may be null */
  const char *release_files;   /* files that state the release, relative to the include folder */
  const char *major, *minor;   /* the text that comes before each number in those files */
  const char *compiler_flag;   /* what compiling the headers needs; may be null */
  const char *preamble;        /* source that must come before the headers; may be null */
};

struct framework {
  const char *title; /* its name in messages */
  const char *stem;  /* its main library is STEM.so, or STEM-HASH.so if a packager copied it */
  struct schema schema;
  struct framework_files files;

  /* Finds a main library that its file name does not give away; may be null. */
  struct module *(*find_library)(struct program *program);

  /* Given `identity->library`, fills in the other members. Returns false if the library only has
   * the framework's file name, and is something else. */
  bool (*identify)(struct program *program, struct build_identity *identity);

  /* Whether `layout` agrees with what is known about the framework in advance. `library` is null
   * if the framework is linked statically. Only layout/build.h calls this. */
  bool (*fits)(struct program *program, const struct layout *layout, struct module *library);
};

/* Returns the framework's main library, or null if the program has not loaded it. */
struct module *framework_library(struct program *program, const struct framework *framework);

/* Fills in `identity`, whose text is in the request's arena. Returns false without setting an error
 * if the framework is not loaded, and false with the request's error if it cannot be read. */
bool framework_identify(struct program *program, const struct framework *framework,
                        struct build_identity *identity);

/* For `identify` functions. Goes through the symbols of `identity->library`, sets `build` and
 * `new_strings` from them, and returns a hash of the names of the functions within `scopes`.
 *
 * `scopes` ends with null. Each is the part of a mangled name that follows `_ZN`. One that ends
 * with a space, such as "3c1010TensorImpl ", stands for every method of that class; any other
 * stands for a single function. */
uint32_t framework_survey(struct program *program, struct build_identity *identity,
                          const char *const *scopes);

/* A fingerprint ends with this and the architecture's name, unless that is the implied one. */
#define FINGERPRINT_MACHINE " machine="

/* Returns the text, in `arena`, by which a build is matched with a table. */
const char *framework_fingerprint(struct arena *arena, const struct build_identity *identity);
