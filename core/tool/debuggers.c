#include "tool/debuggers.h"

#include "base/text.h"
#include "tool/own_files.h"

#include <string.h>

const struct debugger DEBUGGERS[DEBUGGER_COUNT] = {
    [DEBUGGER_GDB] = {.name = "gdb",
                      .program_variable = "GDB",
                      .load_command = "source",
                      .startup_option = "-iex"},
    [DEBUGGER_LLDB] = {.name = "lldb",
                       .program_variable = "LLDB",
                       .load_command = "command script import",
                       .startup_option = "-O",
                       .quotes_paths = true},
};

static const char *quote_for(const struct debugger *debugger, const char *path) {
  if (!debugger->quotes_paths || !strpbrk(path, " \t'\"\\`"))
    return "";
  return strchr(path, '\'') ? "\"" : "'";
}

const char *debugger_load_line(const struct debugger *debugger, struct arena *arena,
                               struct error *error) {
  const char *script = arena_format(arena, "plugin/tensorloupe_%s.py", debugger->name);
  const char *path = own_files_find(arena, script, error);
  if (!path)
    return NULL;
  const char *quote = quote_for(debugger, path);
  return arena_format(arena, "%s %s%s%s", debugger->load_command, quote, path, quote);
}
