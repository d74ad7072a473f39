#include "command/command.h"

#include "command/expression.h"
#include "render/full.h"
#include "render/report.h"

#include <string.h>

/* Expressions are parsed by recursion, which this bounds. */
enum { LINE_LIMIT = 4096 };

const struct command *const COMMANDS[] = {
    &print_command, &info_command, &graph_command, &config_command, &layout_command,
    &help_command,  NULL};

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
  request->options = *request->settings;
  request->options.given = 0;
  request->arguments = options_parse(target, command->name, line + strlen(name), command->options,
                                     &request->options);
  if (!request->arguments)
    return false;
  if (!*request->arguments && *command->arguments && *command->arguments != '[')
    return target_refuse(target, "usage: tensor %s %s", command->name, command->arguments);
  target->from_disk = request_has(request, OPTION(FROM_DISK));
  if (!command->run(request) || !target_ok(target))
    return false;
  if (request_has(request, OPTION(JSON) | OPTION(DOT))) /* a cut would leave them unreadable */
    return true;
  struct print_options options = options_for_printing(&request->options);
  full_truncate(&request->output, &options);
  if (target->file_from_disk)
    text_format(&request->output,
                "\n(read from %s as it is on disk now, which may not be what the program saw)",
                string_printable(&target->arena, target->file_from_disk));
  return true;
}

bool request_item(struct request *request, const char *expression, struct item *item) {
  return target_require_stopped(request->target) &&
         expression_item(request->target, expression, item);
}

struct tensor *request_tensor(struct request *request, const char *expression) {
  struct item item;
  if (!request_item(request, expression, &item))
    return NULL;
  if (item.kind == ITEM_TENSOR && item.tensor->dtype)
    return item.tensor;
  error_set(&request->target->error, ERROR_REFUSED, "%s is %s", expression,
            item.kind == ITEM_TENSOR ? item.tensor->reason
            : item.kind == ITEM_TEXT
                ? arena_format(&request->target->arena, "%.200s, not a tensor", item.text)
                : "a list: index it to get a tensor");
  return NULL;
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
