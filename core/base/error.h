/* The one error of a request. The first failure sticks, so a run of reads needs one check. */
#pragma once

#include <stdbool.h>

enum error_kind {
  ERROR_NONE,
  ERROR_REFUSED,     /* the request is wrong, or cannot be met */
  ERROR_INTERRUPTED, /* never recovered from */
  ERROR_UNMAPPED,    /* the target has no such address */
  ERROR_NOT_IN_CORE,
  ERROR_INVALID, /* the memory is not what it was said to be */
  ERROR_UNKNOWN_LAYOUT,
  ERROR_DESCRIPTION, /* a described type does not fit the real one */
};

struct error {
  enum error_kind kind;
  bool is_in_file; /* of ERROR_NOT_IN_CORE: pages that were never written, so they hold no object */
  char message[1024];
};

/* Returns false, for `return error_set(...)`. */
bool error_set(struct error *error, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Forgets the error, unless it is an interrupt. Returns whether there was one. */
bool error_clear(struct error *error);
/* After following what may not have been a pointer: forgets an error that only says it was not. */
bool error_clear_if_wild(struct error *error);
