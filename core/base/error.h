/* An error that sticks. The first failure is kept and later ones are ignored, so a run of steps
 * needs only one check, at its end. */
#pragma once

#include <stdbool.h>

/* Each kind is one bit, so that several can be combined into an error_kinds. */
enum error_kind {
  ERROR_NONE = 0,
  ERROR_REFUSED = 1 << 0,        /* the request is wrong, or cannot be met */
  ERROR_INTERRUPTED = 1 << 1,    /* the user pressed Ctrl-C; it replaces any other error */
  ERROR_UNMAPPED = 1 << 2,       /* the program has no such address */
  ERROR_NOT_IN_CORE = 1 << 3,    /* the program had it, but the core does not */
  ERROR_ONLY_IN_FILE = 1 << 4,   /* likewise, because it is an unchanged page of a mapped file */
  ERROR_INVALID = 1 << 5,        /* the memory is not what it was said to be */
  ERROR_UNKNOWN_LAYOUT = 1 << 6, /* nothing says where this build keeps a field */
  ERROR_DESCRIPTION = 1 << 7,    /* a described type does not fit the real one */
};

typedef unsigned error_kinds;

enum {
  ERRORS_OF_A_CORE = ERROR_NOT_IN_CORE | ERROR_ONLY_IN_FILE,
  /* What following a word that was never a pointer leads to. A page that the program has not
   * changed holds none of its objects. */
  ERRORS_OF_A_WILD_POINTER = ERROR_UNMAPPED | ERROR_INVALID | ERROR_ONLY_IN_FILE,
  /* The object may be sound, but something that is needed to read it is not at hand. */
  ERRORS_OF_MISSING_KNOWLEDGE = ERRORS_OF_A_CORE | ERROR_UNKNOWN_LAYOUT,
  ERRORS_OF_MEMORY = ERRORS_OF_A_WILD_POINTER | ERRORS_OF_MISSING_KNOWLEDGE,
  ERRORS_OF_ANY_KIND = ERRORS_OF_MEMORY | ERROR_REFUSED | ERROR_DESCRIPTION,
};

struct error {
  enum error_kind kind;
  char message[1024]; /* one line, worded for the user; meaningless while `kind` is ERROR_NONE */
};

/* Records a failure, unless one is recorded already. Returns false, for `return error_set(...)`. */
bool error_set(struct error *error, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline bool error_is(const struct error *error, error_kinds kinds) {
  return (error->kind & kinds) != 0;
}
