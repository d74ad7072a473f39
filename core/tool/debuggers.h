/* What the executable needs to know of each debugger, to start it or to set it up. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct debugger {
  const char *name;
  const char *program_variable; /* an environment variable that may name its executable */
  const char *load_command;     /* takes the path of a script */
  const char *startup_option;   /* runs a command before the program is loaded */
  bool quotes_paths;            /* `load_command` needs an unusual path in quotes */
};

enum { DEBUGGER_GDB, DEBUGGER_LLDB, DEBUGGER_COUNT };
extern const struct debugger DEBUGGERS[DEBUGGER_COUNT];

/* Returns the debugger's command that loads this copy of tensorloupe, in `arena`. Returns null,
 * with `error` set, if the plugin's script cannot be found. */
const char *debugger_load_line(const struct debugger *debugger, struct arena *arena,
                               struct error *error);
