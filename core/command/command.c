#include "command/command.h"

#include "render/full.h"
#include "render/report.h"

#include <string.h>

/* Expressions are parsed by recursion, which this bounds. */
enum { LINE_LIMIT = 4096 };

const struct command *const COMMANDS[] = {&print_command,
                                          &shape_command,
                                          &info_command,
                                          &stats_command,
                                          &find_command,
                                          &diff_command,
                                          &plot_command,
                                          &save_command,
                                          &set_command,
                                          &trace_command,
                                          &list_command,
                                          &stack_command,
                                          &whose_command,
                                          &graph_command,
                                          &config_command,
                                          &types_command,
                                          &layout_command,
                                          &help_command,
                                          NULL};

const struct command *command_find(struct target *target, const char *name) {
  const struct command *found = NULL;
  int count = 0;
  for (const struct command *const *command = COMMANDS; *command; command++) {
    if (string_equals((*command)->name, name))
      return *command;
    if (string_starts_with((*command)->name, name)) {
      found = *command;
      count++;
    }
  }
  if (count == 1)
    return found;
  error_set(&target->error, ERROR_REFUSED, "\"%s\" is %s: see \"tensor help\"", name,
            count ? "the start of several commands" : "not a command");
  return NULL;
}

bool command_run(struct request *request, const char *line) {
  struct target *target = request->target;
  if (strlen(line) > LINE_LIMIT)
    return target_refuse(target, "the line is over the limit of %d characters", LINE_LIMIT);
  line = string_trim(&target->arena, line, strlen(line));
  const char *name = arena_copy(&target->arena, line, strcspn(line, " \t"));
  const struct command *command =
      *name && !string_equals(name, "--help") ? command_find(target, name) : &help_command;
  if (!command)
    return false;
  request->line = line;
  request->command = command;
  request->arguments = options_parse(target, command->name, line + strlen(name), command->options,
                                     &request->options);
  if (!request->arguments)
    return false;
  if (*request->arguments ? !*command->arguments
                          : *command->arguments && *command->arguments != '[')
    return request_refuse_usage(request);
  target->from_disk = request_has(request, OPTION(FROM_DISK));
  if (!command->run(request) || !target_ok(target))
    return false;
  if (!request->is_finished &&
      !request_has(request, OPTION(JSON) | OPTION(DOT))) /* a cut would leave those unreadable */
    request_finish_text(request);
  return true;
}

bool request_refuse_usage(struct request *request) {
  return target_refuse(request->target, "usage: tensor %s %s", request->command->name,
                       *request->command->arguments ? request->command->arguments : "[OPTIONS]");
}

void request_finish_text(struct request *request) {
  struct target *target = request->target;
  struct print_options options = options_for_printing(&request->options);
  full_truncate(&request->output, &options);
  if (target->file_from_disk)
    text_format(&request->output,
                "\n(read from %s as it is on disk now, which may not be what the program saw)",
                string_printable(&target->arena, target->file_from_disk));
}

json_object *request_report_index(struct request *request, const struct tensor *tensor,
                                  struct location location) {
  int64_t index[RANK_LIMIT];
  return json_integers(index, pieces_index(request->target, tensor, location, index));
}

bool request_report(struct request *request, json_object *report) {
  if (request_has(request, OPTION(JSON)) && request->target->file_from_disk)
    json_object_object_add(report, "from_disk", json_string(request->target->file_from_disk));
  if (request_has(request, OPTION(JSON)))
    text_add_json(&request->output, report);
  else
    report_render(report, &request->output);
  return true;
}
