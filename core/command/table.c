#include "command/table.h"

#include <string.h>

/* This bounds the work that parsing one line can take. */
enum { COMMAND_LINE_LIMIT = 4096 };

const struct command *const COMMANDS[] = {
    &print_command, &shape_command,  &info_command,   &stats_command,
    &find_command,  &diff_command,   &plot_command,   &save_command,
    &set_command,   &trace_command,  &report_command, &why_command,
    &args_command,  &catch_command,  &list_command,   &stack_command,
    &whose_command, &graph_command,  &kernel_command, &config_command,
    &types_command, &layout_command, &help_command,   NULL,
};

const struct command *const JOB_COMMANDS[] = {&compare_command, &merge_command, NULL};

const struct command *table_find(struct request *request, const char *name) {
  for (const struct command *const *command = JOB_COMMANDS; *command; command++)
    if (string_equals((*command)->name, name))
      return *command;
  const struct command *found = NULL;
  const struct command *yielding = NULL;
  int count = 0;
  for (const struct command *const *command = COMMANDS; *command; command++) {
    if (string_equals((*command)->name, name))
      return *command;
    if (!string_starts_with((*command)->name, name))
      continue;
    if ((*command)->yields_its_start) {
      yielding = *command;
    } else {
      found = *command;
      count++;
    }
  }
  if (count == 1 || (count == 0 && yielding))
    return count == 1 ? found : yielding;
  error_set(&request->error, ERROR_REFUSED, "\"%s\" is %s: see \"tensor help\"", name,
            count ? "the start of several commands" : "not a command");
  return NULL;
}

const char *table_run(struct invocation *invocation, const char *line) {
  struct request *request = invocation->request;
  if (strlen(line) > COMMAND_LINE_LIMIT) {
    error_set(&request->error, ERROR_REFUSED, "the line is over the limit of %d characters",
              COMMAND_LINE_LIMIT);
    return NULL;
  }
  line = string_trim(request->arena, line, strlen(line));
  const char *name = arena_copy(request->arena, line, strcspn(line, " \t"));
  bool asks_for_help = !*name || string_equals(name, "--help");
  const struct command *command = asks_for_help ? &help_command : table_find(request, name);
  if (!command || !command_parse(invocation, command, line))
    return NULL;
  if (command->shell_usage && invocation->job.count == 0) {
    error_set(&request->error, ERROR_REFUSED,
              "this looks at several ranks, so run it in a shell: %s", command->shell_usage);
    return NULL;
  }
  if (!command->run(invocation) || !request_ok(request))
    return NULL;
  return command_repeats_a_place(invocation) ? "" : command_answer(invocation);
}
