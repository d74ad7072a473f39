/* `tensorloupe gdb` and `tensorloupe lldb`. */
#include "base/child.h"
#include "base/numbers.h"
#include "tool/apport_report.h"
#include "tool/debuggers.h"
#include "tool/plain_host.h"
#include "tool/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns the later of `newest` and any name in `folder` that is like `lldb-19`. */
static const char *newest_numbered(const struct debugger *debugger, const char *folder,
                                   const char *newest, struct arena *arena) {
  glob_t found;
  glob(arena_format(arena, "%s/%s-[0-9][0-9]", folder, debugger->name), 0, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    const char *name = basename(found.gl_pathv[i]);
    if (strcmp(name, newest) > 0)
      newest = arena_format(arena, "%s", name);
  }
  globfree(&found);
  return newest;
}

/* Debian's recent LLDBs have only a numbered name, such as lldb-19. This takes the newest. */
static const char *find_program(const struct debugger *debugger, struct arena *arena) {
  const char *chosen = getenv(debugger->program_variable);
  if (chosen && *chosen)
    return chosen;
  const char *search_path = getenv("PATH");
  char *folders = arena_format(arena, "%s", search_path ? search_path : "");
  const char *newest = debugger->name;
  while (folders) {
    const char *folder = strsep(&folders, ":");
    if (access(arena_format(arena, "%s/%s", folder, debugger->name), X_OK) == 0)
      return debugger->name;
    newest = newest_numbered(debugger, folder, newest, arena);
  }
  return newest;
}

/* GDB's script says this for itself. LLDB would only call the command unknown. */
static bool lldb_lacks_python(const char *program, struct arena *arena) {
  struct text answer = text_create(arena);
  if (!child_run((const char *[]){program, "--python-path", NULL}, &answer))
    return false;
  const char *folder = string_trim(arena, answer.data, answer.length);
  if (access(arena_format(arena, "%s/lldb/__init__.py", folder), R_OK) == 0)
    return false;
  /* Debian's LLDB 14 names the wrong folder, and works all the same. Trying takes longer. */
  child_run((const char *[]){program, "-x", "-b", "-o", "script lldb.SBDebugger", NULL}, &answer);
  return !strstr(answer.data, "<class 'lldb.SBDebugger'>");
}

/* No debugger opens a packed core, so it is given the unpacked one, which it inherits. */
static bool unpack_cores(struct request *request, char **words) {
  for (char **word = words; *word; word++) {
    if (string_equals(*word, "--args") || string_equals(*word, "--")) /* the program's own follow */
      break;
    size_t option = string_starts_with(*word, "--core=") ? strlen("--core=") : 0;
    const char *path = apport_unpack_core(request, *word + option);
    if (!path)
      return false;
    if (path != *word + option)
      *word = arena_format(request->arena, "%.*s/proc/%d/fd/%d", (int)option, *word, getpid(),
                           open(path, O_RDONLY));
  }
  return true;
}

int tool_launch(int count, char **arguments, struct arena *arena, struct error *error) {
  bool is_lldb = string_equals(arguments[0], "lldb");
  const struct debugger *debugger = &DEBUGGERS[is_lldb ? DEBUGGER_LLDB : DEBUGGER_GDB];
  const char *program = find_program(debugger, arena);
  const char *load_line = debugger_load_line(debugger, arena, error);
  if (!load_line)
    return STATUS_FAILED;
  if (is_lldb && lldb_lacks_python(program, arena)) {
    error_set(error, ERROR_REFUSED,
              "%s has no Python: install it (on Debian, python3-%s), or name another in LLDB",
              program, basename(program));
    return STATUS_FAILED;
  }
  /* The user's arguments follow ours. With the null that ends them, there are `count`. */
  const char *ours[] = {program, debugger->startup_option, load_line};
  char **command = ARENA_NEW(arena, char *, COUNT_OF(ours) + (size_t)count);
  memcpy(command, ours, sizeof ours);
  memcpy(command + COUNT_OF(ours), arguments + 1, (size_t)count * sizeof *command);
  struct tl_host user = plain_host_callbacks(NULL);
  struct request unpacking = {0};
  request_begin(&unpacking, &user, arena->out_of_memory);
  if (unpack_cores(&unpacking, command + COUNT_OF(ours)))
    execvp(program, command);
  int fault = errno;
  *error = unpacking.error;
  request_end(&unpacking);
  error_set(error, ERROR_REFUSED, "cannot run %s: %s; install it, or name it in %s", program,
            strerror(fault), debugger->program_variable);
  return STATUS_FAILED;
}
