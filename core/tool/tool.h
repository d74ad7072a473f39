/* The executable's own commands. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum exit_status {
  STATUS_OK,
  STATUS_FAILED,
  STATUS_USAGE,           /* the arguments were wrong */
  STATUS_PARTIAL,         /* done, but some memory could not be read */
  STATUS_SIGNALLED = 128, /* plus the number of the signal that stopped the work */
};

/* The message for when no session can be created. */
#define CANNOT_START "cannot start: out of memory"

/* Runs a command, and returns the exit status. It gets `count` arguments, which start with its own
 * name and are followed by null. The caller prints any error that is left set, and clears `arena`.
 */
typedef int tool_command(int count, char **arguments, struct arena *arena, struct error *error);

/* `layout generate`: writes the layout table of an installed framework. */
tool_command tool_generate;

/* `core` and `pid`: runs a tensor command on each core or process, with no debugger. */
tool_command tool_inspect;

/* `merge`: joins the reports of many ranks. */
tool_command tool_merge;

/* Returns what could complete the command's last word on the first subject, one to a line and in
 * `arena`. It is empty if the subject cannot be read. */
struct inspection;
const char *tool_offers_for(const struct inspection *asked, struct arena *arena);

/* `complete`: answers a shell, which asks at each Tab. */
tool_command tool_complete;

/* `gdb` and `lldb`: becomes that debugger, with tensorloupe loaded. Returns only if it cannot. */
tool_command tool_launch;

/* `setup`: shows, adds or removes the line that loads tensorloupe in each debugger's init file. */
tool_command tool_setup;
