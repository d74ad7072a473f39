/* The command table, which both debuggers' `tensor`, its help and its completion come from. */
#pragma once

#include "analysis/pieces.h"
#include "base/json.h"
#include "command/options.h"
#include "tensor/item.h"

struct request {
  struct target *target;
  struct options *settings; /* those of `tensor config` */
  struct trace **traces;
  struct trace *hit; /* the trace whose breakpoint has been hit, or null */
  const char *line;
  const struct command *command;
  struct options options; /* the settings, then this command's own */
  const char *arguments;  /* what stands between the command's name and its options */
  bool used_raw;          /* --dtype or --shape has been applied */
  bool is_finished;       /* the output needs no cutting or notes */
  struct text output;
};

struct command {
  const char *name, *arguments, *summary;
  const char *details; /* may be null */
  option_set options;
  bool (*run)(struct request *request);
};

extern const struct command *const COMMANDS[]; /* ends with null */

extern const struct command print_command, shape_command, info_command, stats_command, find_command,
    diff_command, plot_command, save_command, set_command, trace_command, list_command,
    stack_command, whose_command, graph_command, config_command, types_command, layout_command,
    help_command;

/* Null, with an error, if there is none. Any unique start of a name will do. */
const struct command *command_find(struct target *target, const char *name);

bool command_run(struct request *request, const char *line);

bool request_refuse_usage(struct request *request);

/* Cuts the output to its limit, and adds a note if any of it was read from disk. */
void request_finish_text(struct request *request);

json_object *request_report_index(struct request *request, const struct tensor *tensor,
                                  struct location location);

/* Outputs a report as JSON, or as `key  value` lines, as the options say. */
bool request_report(struct request *request, json_object *report);

static inline bool request_has(const struct request *request, option_set option) {
  return (request->options.given & option) != 0;
}

static inline int request_threads(const struct request *request) {
  return (int)request->options.numbers[OPTION_THREADS];
}
