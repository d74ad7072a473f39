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
  const char *script = strstr(line, arena_format(arena, "/tensorloupe_%s.py", debugger->name));
  const char *rest = script ? strchr(script, '.') + strlen(".py") : "?";
  return string_starts_with(line, debugger->load) && !rest[strspn(rest, "'\"")];
}

/* The first such line gives way to `wanted`, if that is not null, and the others go. */
static const char *edit(const struct debugger *debugger, struct arena *arena, const char *content,
                        const char *wanted) {
  struct text edited = text_create(arena);
  const char *ending = strstr(content, "\r\n") ? "\r\n" : "\n";
  for (size_t length; *content; content += length) {
    length = strcspn(content, "\n");
    length += content[length] == '\n';
    if (!is_load_line(debugger, arena, string_trim(arena, content, length)))
      text_add_span(&edited, content, length);
    else if (wanted) {
      text_format(&edited, "%.*s%s%s", (int)strspn(content, " \t"), content, wanted, ending);
      wanted = NULL;
    }
  }
  if (wanted)
    text_format(&edited, "%s%s%s",
                edited.length && !string_ends_with(edited.data, "\n") ? ending : "", wanted,
                ending);
  return edited.data;
}

static bool set_up(const struct debugger *debugger, enum action action, struct arena *arena,
                   struct error *error) {
  const char *path = init_file(debugger, arena),
             *line = action == REMOVE ? NULL : debugger_load_line(debugger, arena, error);
  if (error->kind != ERROR_NONE)
    return false;
  if (action == SHOW)
    return printf("# in %s\n%s\n", path, line) > 0;
  size_t size = 0;
  const char *content =
      access(path, F_OK) == 0 ? files_read(arena, path, FILE_LIMIT, &size, error) : "";
  if (!content || strlen(content) != size)
    return error_set(error, ERROR_REFUSED, "%s is not a text file, so it was left alone", path);
  const char *edited = edit(debugger, arena, content, line);
  bool changes = !string_equals(edited, content);
  if (changes && !files_write(arena, path, edited, error))
    return false;
  return printf("%s: %s\n", path,
                !changes ? "nothing to change"
                : line   ? "added the line"
                         : "removed the line") > 0;
}

int tool_setup(int count, char **arguments, struct arena *arena, struct error *error) {
  enum action action = SHOW;
  const char *only = NULL, *home = getenv("HOME");
  for (int i = 1; i < count; i++) {
    if (action == SHOW &&
        (string_equals(arguments[i], "--write") || string_equals(arguments[i], "--remove")))
      action = string_equals(arguments[i], "--write") ? WRITE : REMOVE;
    else if (!only && (string_equals(arguments[i], "gdb") || string_equals(arguments[i], "lldb")))
      only = arguments[i];
    else
      return tool_usage(error, "usage: tensorloupe setup [gdb | lldb] [--write | --remove]");
  }
  if (!home || !*home)
    return !error_set(error, ERROR_REFUSED, "HOME is not set, so there are no init files");
  for (int i = 0; i < DEBUGGER_COUNT; i++)
    if ((!only || string_equals(only, DEBUGGERS[i].name)) &&
        !set_up(&DEBUGGERS[i], action, arena, error))
      return STATUS_FAILED;
  return STATUS_OK;
}
