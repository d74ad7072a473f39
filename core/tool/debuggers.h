/* The debuggers as the executable starts and sets them up. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct debugger {
  const char *name;
  const char *variable; /* may name its program */
  const char *load;     /* the command that takes a script */
  const char *option;   /* runs a command before the program is loaded */
  bool quotes_paths;
};

enum { DEBUGGER_GDB, DEBUGGER_LLDB, DEBUGGER_COUNT };
extern const struct debugger DEBUGGERS[DEBUGGER_COUNT];

/* The command that loads this copy of tensorloupe. Null, with an error, if it is not whole. */
const char *debugger_load_line(const struct debugger *debugger, struct arena *arena,
                               struct error *error);
