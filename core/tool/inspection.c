#include "tool/inspection.h"

#include "command/command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int inspection_id(const char *text) {
  char *end;
  long id = strtol(text, &end, 10);
  return *end || id <= 0 || id > INT32_MAX ? 0 : (int)id;
}

/* getopt would take the command's own options for mistakes. */
static bool take_option(char ***argument, const char *name, const char **value) {
  if (!string_starts_with(**argument, name) || !strchr("=", (**argument)[strlen(name)]))
    return false;
  *value = (**argument)[strlen(name)] ? **argument + strlen(name) + 1
           : (*argument)[1]           ? *++*argument
                                      : "";
  return true;
}

/* The whole command may come as one argument, and with the word `tensor`, as in a debugger. */
static const char *command_in(const char *argument) {
  argument += string_starts_with(argument, "tensor ") ? strlen("tensor ") : 0;
  for (const struct command *const *command = COMMANDS; *command; command++)
    if (string_starts_with(argument, (*command)->name) &&
        strchr(" ", argument[strlen((*command)->name)]))
      return argument;
  return NULL;
}

static void add_word(struct inspection *inspection, const char *word) {
  /* The shell has taken the quotes off the name of the file to save. */
  bool is_file = string_starts_with(inspection->line.data, "save ") && strchr(word, ' ') &&
                 *word != '-' &&
                 (string_ends_with(word, ".npy") || string_ends_with(word, ".safetensors"));
  const char *quote = !is_file ? "" : strchr(word, '"') ? "'" : "\"";
  text_format(&inspection->line, "%s%s%s%s", inspection->line.length ? " " : "", quote, word,
              quote);
}

static bool check(const struct inspection *inspection, const char *sysroot, const char *thread,
                  struct error *error) {
  struct stat status;
  if (!inspection->line.length)
    return error_set(error, ERROR_REFUSED,
                     "give %s, then a command such as list or stack: see --help",
                     inspection->is_core ? "a core" : "a pid");
  for (int i = 0; i < inspection->subject_count; i++)
    if (!inspection->is_core && !inspection_id(inspection->subjects[i]))
      return error_set(error, ERROR_REFUSED, "%s is not a pid", inspection->subjects[i]);
  if (thread && inspection->thread == FIRST_THREAD)
    return error_set(error, ERROR_REFUSED, "--thread takes a thread's id, or all");
  if (sysroot && !(inspection->is_core && stat(sysroot, &status) == 0 && S_ISDIR(status.st_mode)))
    return error_set(error, ERROR_REFUSED,
                     "--sysroot is for cores, and takes a folder, which \"%s\" must be", sysroot);
  return true;
}

bool inspection_parse(struct inspection *inspection, int count, char **arguments,
                      struct arena *arena, struct error *error) {
  *inspection = (struct inspection){string_equals(*arguments, "core"),
                                    .subjects = ARENA_NEW(arena, const char *, (size_t)count),
                                    .line = text_create(arena)};
  const char *sysroot = NULL, *thread = NULL;
  bool is_json_early = false;
  for (char **argument = arguments + 1; *argument; argument++) {
    if (take_option(&argument, "--sysroot", &sysroot) ||
        take_option(&argument, "--thread", &thread))
      continue;
    if (inspection->line.length)
      add_word(inspection, *argument);
    else if (string_equals(*argument, "--json"))
      is_json_early = true;
    else if (**argument == '-')
      return error_set(error, ERROR_REFUSED,
                       "%s is not an option here: a command's own go after it", *argument);
    else if (inspection->subject_count && command_in(*argument))
      add_word(inspection, command_in(*argument));
    else if (!inspection->subject_count || !string_equals(*argument, "tensor"))
      inspection->subjects[inspection->subject_count++] = *argument;
  }
  if (is_json_early && inspection->line.length)
    add_word(inspection, "--json");
  inspection->is_json = strstr(inspection->line.data, " --json");
  inspection->sysroot = sysroot ? sysroot : "";
  inspection->thread = !thread                        ? FIRST_THREAD
                       : string_equals(thread, "all") ? ALL_THREADS
                                                      : inspection_id(thread);
  return check(inspection, sysroot, thread, error);
}
