/* What a command is, and what it is given to work with. A command reads its arguments, does its
 * work and fills in a result. It writes no output: command_answer has render/ do that. */
#pragma once

#include "adapters/state/state.h"
#include "analysis/kernels.h"
#include "base/string_map.h"
#include "command/job.h"
#include "command/options.h"
#include "expr/subject.h"
#include "render/page.h"

/* One use of a command. It lasts for one request. */
struct invocation {
  struct request *request;
  struct program *program;
  struct scope scope;        /* for its expressions */
  struct options *settings;  /* those of `tensor config`, which last for the session */
  struct trace **traces;     /* the session's list */
  const char *shell_command; /* what a command follows in a shell; null in a debugger */

  struct job_subjects job; /* empty unless this is one of JOB_COMMANDS */
  bool is_one_of_several;  /* the executable runs the same line on other programs too */

  const struct command *command;
  const char *line;       /* all of it, from the command's name on */
  const char *arguments;  /* what stands between the command's name and its options */
  struct options options; /* the settings, and then this line's own */
  bool used_raw_options;  /* --dtype, --shape or --strides has described some memory */

  struct result *result; /* starts as an empty record */
  text_form *form;       /* starts as the command's own */
  /* The same text for all threads that are in one place, if the answer is about that; or null. */
  const char *place;
  /* The places that have had their answer, or null. A thread in one of them gets an empty one. */
  const struct string_map *answered_places;
};

struct command {
  const char *name;
  const char *arguments; /* as in its usage. Empty if it takes none; in brackets if optional */
  const char *summary;
  const char *shell_usage; /* for one of JOB_COMMANDS, the whole of its usage; otherwise null */
  const char *details;     /* may be null */
  option_set options;
  /* Fills in the invocation's result. Returns false, with the request's error set, if it cannot. */
  bool (*run)(struct invocation *invocation);
  text_form *form;
  /* The start of its name stays that of another command, as scripts may have come to rely on. */
  bool yields_its_start;
};

/* Each is defined in the file of its name, and listed in command/table.c. */
extern const struct command print_command, shape_command, info_command, stats_command, find_command,
    diff_command, plot_command, save_command, set_command, trace_command, list_command,
    stack_command, whose_command, graph_command, kernel_command, config_command, types_command,
    layout_command, help_command, report_command, why_command, args_command, catch_command,
    compare_command, merge_command;

/* Whether any of these options was given on this line. */
static inline bool command_has(const struct invocation *invocation, option_set options) {
  return (invocation->options.given & options) != 0;
}

static inline bool command_repeats_a_place(const struct invocation *invocation) {
  return invocation->place && invocation->answered_places &&
         string_map_get(invocation->answered_places, invocation->place);
}

static inline int command_threads(const struct invocation *invocation) {
  return (int)invocation->options.numbers[OPTION_THREADS];
}

static inline struct scan_means command_means(const struct invocation *invocation) {
  return (struct scan_means){.threads = command_threads(invocation)};
}

/* Takes `line`, which starts with a name for `command`, apart into the invocation's arguments and
 * options. Fails for a wrong option, or if arguments are missing or unwanted. */
bool command_parse(struct invocation *invocation, const struct command *command, const char *line);

/* Sets the error that shows the command's usage. Returns false. */
bool command_refuse_usage(struct invocation *invocation);

/* Makes `message` the whole answer, even with --json. It suits an action, and may be empty. Returns
 * true. */
bool command_say(struct invocation *invocation, const char *message);

/* Returns the result as JSON or as text, as the options say. It may set the request's error. */
const char *command_answer(struct invocation *invocation);

/* ---- Expressions
 *
 * Each function evaluates an EXPR, with --dtype, --shape and --strides applied. If it fails, it
 * sets the request's error and returns false or null. */

/* What the expression is, of whatever kind. It is an error if those options describe nothing. */
bool command_operand(struct invocation *invocation, const struct node *expression,
                     struct operand *operand);

/* The same, as `tensor print` would show it. */
bool command_item(struct invocation *invocation, const char *expression, struct item *item);

/* The same, and it must be a tensor with a dtype and a shape. */
struct tensor *command_tensor(struct invocation *invocation, const char *expression);
struct tensor *command_tensor_of(struct invocation *invocation, const struct node *expression);

/* For a command with two sides, where the options describe each side that is not a tensor already.
 * Once both have been read, command_check_sides fails if they described neither. */
struct tensor *command_side(struct invocation *invocation, const struct node *expression);
bool command_check_sides(struct invocation *invocation);

/* One of the two is set. */
struct tensors {
  struct tensor *one;
  struct state *state;
};

/* As command_tensor_of, or with `is_a_side` as command_side, for a command that also takes a
 * module, an optimizer, or a dict or a list of tensors. */
bool command_tensors(struct invocation *invocation, const struct node *expression, bool is_a_side,
                     struct tensors *tensors);

/* Returns the tree of a whole EXPR. */
const struct node *command_parse_expression(struct invocation *invocation, const char *expression);
