/* The command table, which both debuggers' `tensor`, its help and its completion come from. */
#pragma once

#include "base/json.h"
#include "command/options.h"
#include "tensor/item.h"

struct request {
  struct target *target;
  struct options *settings; /* those of `tensor config` */
  struct options options;   /* the settings, then this command's own */
  const char *arguments;    /* what stands between the command's name and its options */
  struct text output;
};

struct command {
  const char *name, *arguments, *summary;
  const char *details; /* may be null */
  option_set options;
  bool (*run)(struct request *request);
};

extern const struct command *const COMMANDS[]; /* ends with null */

extern const struct command print_command, info_command, graph_command, config_command,
    layout_command, help_command;

/* Null, with an error, if there is none. Any unique start of a name will do. */
const struct command *command_find(struct target *target, const char *name);

bool command_run(struct request *request, const char *line);

/* What the request's EXPR stands for. */
bool request_item(struct request *request, const char *expression, struct item *item);

/* The same, but it is an error, and null, unless it is a tensor with a dtype and shape. */
struct tensor *request_tensor(struct request *request, const char *expression);

/* Outputs a report as JSON, or as `key  value` lines, as the options say. */
bool request_report(struct request *request, json_object *report);

static inline bool request_has(const struct request *request, option_set option) {
  return (request->options.given & option) != 0;
}
