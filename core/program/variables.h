/* Going through the variables that the debugger knows, without knowing their names. */
#pragma once

#include "base/array.h"
#include "program/values.h"

struct variable {
  const char *name;     /* printable, as is the next */
  const char *function; /* without its parameters; empty for a variable of a whole file */
  struct tl_value value;
};

enum variable_scope {
  VARIABLES_OF_FRAMES, /* the locals and arguments of the selected thread, from the innermost */
  VARIABLES_OF_FILES,  /* those of the source files that its frames are in */
};

/* Returns an array of `struct variable`, in the request's arena. Those of the C and C++ libraries
 * are left out, and it is empty if the host has no debug information. The only error is an
 * interrupt. */
struct array variables_list(struct program *program, enum variable_scope scope);

/* Finds the local that `FUNCTION::NAME` stands for, in the innermost call of that function. The
 * function's own scopes may be left out. Returns false, and sets no error, if there is none. */
bool variables_find_local(struct program *program, const char *scoped_name, struct value *value);
