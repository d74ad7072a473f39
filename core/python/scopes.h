/* What a name means in the program's Python: the places that have variables, in the order in which
 * they are searched. Everything lasts for the request. */
#pragma once

#include "python/frames.h"

/* A call of a function, or a module. */
struct python_scope {
  /* What goes before `::` to mean this scope: `train`, `__main__`, or `pkg::mod` for pkg.mod. */
  const char *qualifier;
  const char *class_name;           /* of a method's `self`, which may go before that; or null */
  const struct python_frame *frame; /* null for a module */
  struct python_variables variables;
  bool is_library;
  /* Modules have the least, and then each thread's calls from the outermost, the main thread's
   * first. It does not depend on which thread is selected. */
  uint64_t seniority;
};

struct python_scopes {
  const struct python_scope *items;
  size_t count;
};

/* The selected thread's frames from the innermost, and those of its exception; `__main__`; the same
 * for the other threads; and the modules of the user's own functions that are running. */
struct python_scopes python_scopes_of(struct python *python);

/* The user's other modules: those that are in neither the standard library nor a package that is
 * installed. This looks at every module, which takes some milliseconds. */
struct python_scopes python_scopes_of_user_modules(struct python *python);

/* Returns the first of python_scopes_of that `qualifier`, written before `::`, could mean; or null.
 */
const struct python_scope *python_scope_named(struct python *python, const char *qualifier);

/* Returns the value of `name`, `function::name`, `Class::function::name` or `module::name`, or 0.
 * A function's name means only its first scope. If that exists but lacks the variable, `searched`
 * receives it, and otherwise null. */
uint64_t python_find_variable(struct python *python, const char *name,
                              const struct python_scope **searched);

/* Whether the object is a module of the user's own. */
bool python_is_user_module(struct python *python, uint64_t object);
