/* `tensorloupe gdb` and `tensorloupe lldb`. */
#include "base/child.h"
#include "tool/debuggers.h"
#include "tool/tool.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Debian's recent LLDBs have only a numbered name, such as lldb-19. This takes the newest. */
static const char *find_program(const struct debugger *debugger, struct arena *arena) {
  const char *chosen = getenv(debugger->variable), *search = getenv("PATH"), *best = debugger->name;
  if (chosen && *chosen)
    return chosen;
  char *folders = arena_format(arena, "%s", search ? search : "");
  for (const char *folder; (folder = strsep(&folders, ":"));) {
    if (access(arena_format(arena, "%s/%s", folder, debugger->name), X_OK) == 0)
      return debugger->name;
    glob_t found;
    glob(arena_format(arena, "%s/%s-[0-9][0-9]", folder, debugger->name), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
      if (strcmp(basename(found.gl_pathv[i]), best) > 0)
        best = arena_format(arena, "%s", basename(found.gl_pathv[i]));
    globfree(&found);
  }
  return best;
}

/* GDB's script says this for itself. LLDB would only call the command unknown. */
static bool lldb_lacks_python(const char *program, struct arena *arena) {
  struct text said = text_create(arena);
  bool answered = child_run((const char *[]){program, "--python-path", NULL}, &said);
  return answered && access(arena_format(arena, "%s/lldb/__init__.py",
                                         string_trim(arena, said.data, said.length)),
                            R_OK) != 0;
}

int tool_launch(int count, char **arguments, struct arena *arena, struct error *error) {
  bool is_lldb = string_equals(*arguments, "lldb");
  const struct debugger *debugger = &DEBUGGERS[is_lldb ? DEBUGGER_LLDB : DEBUGGER_GDB];
  const char *program = find_program(debugger, arena),
             *line = debugger_load_line(debugger, arena, error);
  if (!line)
    return STATUS_FAILED;
  if (is_lldb && lldb_lacks_python(program, arena))
    return !error_set(
        error, ERROR_REFUSED,
        "%s has no Python: install it (on Debian, python3-%s), or name another in LLDB", program,
        basename(program));
  const char *before[] = {program, debugger->option, line};
  char **whole = arena_alloc(arena, sizeof before + (size_t)count * sizeof *whole, 1);
  memcpy(mempcpy(whole, before, sizeof before), arguments + 1, (size_t)count * sizeof *whole);
  execvp(program, whole);
  return !error_set(error, ERROR_REFUSED, "cannot run %s: %s; install it, or name it in %s",
                    program, strerror(errno), debugger->variable);
}
