/* `tensorloupe setup`: the line in each debugger's init file. */
#include "base/files.h"
#include "base/text.h"
#include "tool/debuggers.h"
#include "tool/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_LIMIT = 16 << 20 };
enum action { SHOW, WRITE, REMOVE };

/* GDB reads only the first of its two files that exists. */
static const char *init_file(const struct debugger *debugger, struct arena *arena) {
  const char *newer = files_user_path(arena, "XDG_CONFIG_HOME", ".config", "gdb/gdbinit");
  if (debugger == &DEBUGGERS[DEBUGGER_GDB] && access(newer, F_OK) == 0)
    return newer;
  return arena_format(arena, "%s/.%sinit", getenv("HOME"), debugger->name);
}

/* Whether it loads any copy of tensorloupe, and does nothing else. */
static bool is_load_line(const struct debugger *debugger, struct arena *arena, const char *line) {
  const char *script_name = arena_format(arena, "/tensorloupe_%s.py", debugger->name);
  const char *script = strstr(line, script_name);
  if (!script || !string_starts_with(line, debugger->load_command))
    return false;
  const char *rest = script + strlen(script_name);
  return rest[strspn(rest, "'\"")] == '\0';
}

/* Returns `content` with `wanted` as its one load line, or with none if that is null. It takes the
 * place of the first load line, if there is one, and otherwise goes last. */
static const char *replace_load_lines(const struct debugger *debugger, struct arena *arena,
                                      const char *content, const char *wanted) {
  struct text edited = text_create(arena);
  const char *ending = strstr(content, "\r\n") ? "\r\n" : "\n";
  const char *line = content;
  while (*line) {
    size_t length = strcspn(line, "\n");
    if (line[length] == '\n')
      length++;
    if (!is_load_line(debugger, arena, string_trim(arena, line, length))) {
      text_add_span(&edited, line, length);
    } else if (wanted) {
      text_add_span(&edited, line, strspn(line, " \t"));
      text_format(&edited, "%s%s", wanted, ending);
      wanted = NULL;
    }
    line += length;
  }
  if (wanted) {
    if (edited.length > 0 && !string_ends_with(edited.data, "\n"))
      text_add(&edited, ending);
    text_format(&edited, "%s%s", wanted, ending);
  }
  return edited.data;
}

/* A null `line` removes it. */
static bool update_init_file(const struct debugger *debugger, const char *path, const char *line,
                             struct arena *arena, struct error *error) {
  const char *content = "";
  size_t size = 0;
  if (access(path, F_OK) == 0)
    content = files_read(arena, path, FILE_LIMIT, &size, error);
  if (!content || strlen(content) != size)
    return error_set(error, ERROR_REFUSED, "%s is not a text file, so it was left alone", path);
  const char *edited = replace_load_lines(debugger, arena, content, line);
  if (string_equals(edited, content))
    return printf("%s: nothing to change\n", path) > 0;
  if (!files_write(arena, path, edited, error))
    return false;
  return printf("%s: %s\n", path, line ? "added the line" : "removed the line") > 0;
}

static bool set_up(const struct debugger *debugger, enum action action, struct arena *arena,
                   struct error *error) {
  const char *path = init_file(debugger, arena);
  if (action == REMOVE)
    return update_init_file(debugger, path, NULL, arena, error);
  const char *line = debugger_load_line(debugger, arena, error);
  if (!line)
    return false;
  if (action == SHOW)
    return printf("# in %s\n%s\n", path, line) > 0;
  return update_init_file(debugger, path, line, arena, error);
}

int tool_setup(int count, char **arguments, struct arena *arena, struct error *error) {
  enum action action = SHOW;
  const char *only_debugger = NULL;
  for (int i = 1; i < count; i++) {
    const char *word = arguments[i];
    if (action == SHOW && string_equals(word, "--write")) {
      action = WRITE;
    } else if (action == SHOW && string_equals(word, "--remove")) {
      action = REMOVE;
    } else if (!only_debugger && (string_equals(word, "gdb") || string_equals(word, "lldb"))) {
      only_debugger = word;
    } else {
      error_set(error, ERROR_REFUSED, "usage: tensorloupe setup [gdb | lldb] [--write | --remove]");
      return STATUS_USAGE;
    }
  }
  const char *home = getenv("HOME");
  if (!home || !*home) {
    error_set(error, ERROR_REFUSED, "HOME is not set, so there are no init files");
    return STATUS_FAILED;
  }
  for (int i = 0; i < DEBUGGER_COUNT; i++) {
    if (only_debugger && !string_equals(only_debugger, DEBUGGERS[i].name))
      continue;
    if (!set_up(&DEBUGGERS[i], action, arena, error))
      return STATUS_FAILED;
  }
  return STATUS_OK;
}
