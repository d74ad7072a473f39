/* Finding the interpreter in a program, and choosing its layout. */
#pragma once

#include "python/python.h"

/* Returns the program's interpreter, or null if it has none that can be read. This sets no error
 * but an interrupt, and after the first call in a request it is quick. */
struct python *python_of(struct program *program);

/* What is known about a program's Python. The texts last for the request. */
struct python_status {
  const char *release;     /* such as `3.12` or `3.13t`; null if the program has no Python */
  const char *origin;      /* where the layout came from; null if there is none */
  const char *why_unread;  /* a sentence with no full stop; null if it is read, or there is none */
  const char *lacks_table; /* the library's path, if generating a table would let it be read */
};

struct python_status python_status_of(struct program *program);

/* Returns the dict of the module that `sys.modules` has under this name, or 0. It reads the name of
 * every module that was imported before. */
uint64_t python_module_globals(struct python *python, const char *name);
