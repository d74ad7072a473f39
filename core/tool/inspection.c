#include "tool/inspection.h"

#include "command/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int inspection_id(const char *text) {
  char *end;
  long id = strtol(text, &end, 10);
  if (*end != '\0' || id <= 0 || id > INT32_MAX)
    return 0;
  return (int)id;
}

/* If `arguments` starts with `name=VALUE` or `name VALUE`, sets `*value`. Returns how many
 * arguments that took, or 0. getopt would take the command's own options for mistakes. */
static int take_option(char *const *arguments, const char *name, const char **value) {
  if (!string_starts_with(arguments[0], name))
    return 0;
  const char *after_name = arguments[0] + strlen(name);
  if (*after_name == '=') {
    *value = after_name + 1;
    return 1;
  }
  if (*after_name != '\0')
    return 0;
  if (!arguments[1]) {
    *value = "";
    return 1;
  }
  *value = arguments[1];
  return 2;
}

static int take_gpu_dump(struct inspection *inspection, char *const *arguments) {
  int taken =
      take_option(arguments, "--gpu-core", &inspection->gpu_dumps[inspection->gpu_dump_count]);
  if (taken > 0)
    inspection->gpu_dump_count++;
  return taken;
}

static bool starts_with_command(const char *line, const struct command *command) {
  if (!string_starts_with(line, command->name))
    return false;
  char after_name = line[strlen(command->name)];
  return after_name == ' ' || after_name == '\0';
}

bool inspection_runs(const struct inspection *inspection, const struct command *command) {
  return starts_with_command(inspection->line.data, command);
}

/* Returns the argument from the command's name on, or null if it starts no command. The whole
 * command may come as one argument, and with the word `tensor`, as in a debugger. */
static const char *command_in(const char *argument) {
  if (string_starts_with(argument, "tensor "))
    argument += strlen("tensor ");
  for (const struct command *const *command = COMMANDS; *command; command++)
    if (starts_with_command(argument, *command))
      return argument;
  return starts_with_command(argument, &compare_command) ? argument : NULL;
}

static void add_word(struct inspection *inspection, const char *word) {
  /* The shell has taken the quotes off the name of the file to save. */
  bool needs_quotes = string_starts_with(inspection->line.data, "save ") && strchr(word, ' ') &&
                      *word != '-' &&
                      (string_has_ending(word, ".npy") || string_has_ending(word, ".safetensors"));
  const char *quote = "";
  if (needs_quotes)
    quote = strchr(word, '"') ? "'" : "\"";
  if (inspection->line.length > 0)
    text_add(&inspection->line, " ");
  text_format(&inspection->line, "%s%s%s", quote, word, quote);
}

static bool check_arguments(const struct inspection *inspection, const char *sysroot,
                            const char *thread, struct error *error) {
  struct stat status;
  if (inspection->subject_count == 0)
    return error_set(error, ERROR_REFUSED, "give %s: see --help",
                     inspection->is_core ? "a core" : "a pid");
  /* A mistyped command must not pass for one more subject. */
  const char *last = inspection->subjects[inspection->subject_count - 1];
  if (inspection->is_by_default && inspection->subject_count > 1 &&
      (inspection->is_core ? !strchr(last, '/') && stat(last, &status) != 0 : !inspection_id(last)))
    return error_set(error, ERROR_REFUSED, "%s is neither %s nor a command: see --help", last,
                     inspection->is_core ? "a file" : "a pid");
  for (int i = 0; i < inspection->subject_count; i++)
    if (!inspection->is_core && !inspection_id(inspection->subjects[i]))
      return error_set(error, ERROR_REFUSED, "%s is not a pid", inspection->subjects[i]);
  if (inspection->gpu_dump_count > 0 && (inspection->gpu_dump_count != inspection->subject_count ||
                                         !*inspection->gpu_dumps[inspection->gpu_dump_count - 1]))
    return error_set(error, ERROR_REFUSED, "give --gpu-core FILE once for each %s, in their order",
                     inspection->is_core ? "core" : "pid");
  if (thread && inspection->thread == FIRST_THREAD)
    return error_set(error, ERROR_REFUSED, "--thread takes a thread's id, or all");
  if (sysroot && !(inspection->is_core && stat(sysroot, &status) == 0 && S_ISDIR(status.st_mode)))
    return error_set(error, ERROR_REFUSED,
                     "--sysroot is for cores, and takes a folder, which \"%s\" must be", sysroot);
  return true;
}

/* The first word is a subject whatever it says, because a core may be named like a command. */
static void add_subject_or_command(struct inspection *inspection, const char *word) {
  if (inspection->subject_count > 0) {
    const char *command = command_in(word);
    if (command) {
      add_word(inspection, command);
      return;
    }
    if (string_equals(word, "tensor"))
      return;
  }
  inspection->subjects[inspection->subject_count++] = word;
}

static int thread_from_option(const char *value) {
  if (!value)
    return FIRST_THREAD;
  return string_equals(value, "all") ? ALL_THREADS : inspection_id(value);
}

bool inspection_parse(struct inspection *inspection, int count, char **arguments,
                      struct arena *arena, struct error *error) {
  *inspection = (struct inspection){
      .is_core = string_equals(arguments[0], "core"),
      .subjects = ARENA_NEW(arena, const char *, (size_t)count),
      .gpu_dumps = ARENA_NEW(arena, const char *, (size_t)count),
      .line = text_create(arena),
  };
  const char *sysroot = NULL;
  const char *thread = NULL;
  bool has_json_before_command = false;
  char **rest = arguments + 1;
  while (*rest) {
    int taken = take_option(rest, "--sysroot", &sysroot);
    if (taken == 0)
      taken = take_option(rest, "--thread", &thread);
    if (taken == 0)
      taken = take_gpu_dump(inspection, rest);
    if (taken > 0) {
      rest += taken;
      continue;
    }
    const char *word = *rest;
    rest++;
    if (inspection->line.length > 0)
      add_word(inspection, word);
    else if (string_equals(word, "--json"))
      has_json_before_command = true;
    else if (word[0] == '-')
      return error_set(error, ERROR_REFUSED,
                       "%s is not an option here: a command's own go after it", word);
    else
      add_subject_or_command(inspection, word);
  }
  inspection->is_by_default = inspection->line.length == 0;
  if (inspection->is_by_default)
    add_word(inspection, report_command.name);
  if (has_json_before_command)
    add_word(inspection, "--json");
  inspection->is_json = strstr(inspection->line.data, " --json") != NULL;
  inspection->sysroot = sysroot ? sysroot : "";
  inspection->thread = thread_from_option(thread);
  return check_arguments(inspection, sysroot, thread, error);
}
