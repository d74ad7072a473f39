/* The C++ exception that a thread is throwing, or that has ended the program. */
#pragma once

#include "program/frames.h"

enum { EXCEPTION_MESSAGE_LIMIT = 1024 };

struct thrown {
  uint64_t object;     /* 0 if there is none, or it is no std::exception */
  const char *type;    /* its class */
  const char *message; /* null unless it is one of the standard's that keep one */
  bool is_uncaught;    /* the program is being ended for it */
};

/* The frames must have their names. It sets no error but an interrupt. */
struct thrown exceptions_find(struct program *program, const struct frames *frames);

/* Returns the address of the function that starts unwinding for every throw and rethrow, or 0 if
 * that is not loaded. */
uint64_t exceptions_throw_site(struct program *program);
