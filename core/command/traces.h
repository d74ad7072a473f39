/* The session's list of breakpoints that tensorloupe answers: those of `trace` and of `catch`. */
#pragma once

#include "adapters/operators.h"
#include "command/command.h"
#include "command/watch.h"

/* Its command line is parsed again at each hit, so it follows the settings of that moment. */
struct trace {
  struct trace *next; /* the one before it */
  uint32_t id;
  int number; /* the debugger's */
  const struct command *command;
  int64_t hits;
  struct watch watch; /* for `catch nan` and the like */
  char line[];
};

/* Adds one for the invocation's line. Null, with an error, if memory runs out. */
struct trace *traces_add(struct invocation *invocation);

/* Returns trace `id`, with its line parsed into the invocation; or null, with an error. */
struct trace *traces_resume(struct invocation *invocation, uint32_t id);

/* Frees the whole list, which may be empty. */
void traces_destroy(struct trace *traces);

/* Adds one that stops at the entries of the chosen operators, now or once they are loaded. The
 * debugger lists it as `tensor COMMAND SUBJECT`. Null, with an error, if it cannot be set. */
struct trace *traces_add_at_operators(struct invocation *invocation, struct operator_choice choice,
                                      const char *subject);

/* Brings its places up to date with the code that is loaded. */
void traces_place(struct program *program, const struct trace *trace,
                  struct operator_choice choice);
