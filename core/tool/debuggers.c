#include "tool/debuggers.h"

#include "base/text.h"
#include "target/process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const struct debugger DEBUGGERS[DEBUGGER_COUNT] = {
    {"gdb", "GDB", "source", "-iex", false}, {"lldb", "LLDB", "command script import", "-O", true}};

/* An installation has the plugin folder beside the executable, and a checkout one level up. */
const char *debugger_load_line(const struct debugger *debugger, struct arena *arena,
                               struct error *error) {
  const char *folder = process_own_folder(arena);
  char path[PATH_MAX];
  if (!realpath(arena_format(arena, "%s/plugin/tensorloupe_%s.py", folder, debugger->name), path) &&
      !realpath(arena_format(arena, "%s/../plugin/tensorloupe_%s.py", folder, debugger->name),
                path)) {
    error_set(error, ERROR_REFUSED,
              "there is no plugin folder in or beside %s: install tensorloupe again", folder);
    return NULL;
  }
  const char *quote = !debugger->quotes_paths || !strpbrk(path, " \t'\"\\`") ? ""
                      : strchr(path, '\'')                                   ? "\""
                                                                             : "'";
  return arena_format(arena, "%s %s%s%s", debugger->load, quote, path, quote);
}
