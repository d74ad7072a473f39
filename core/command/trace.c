#include "command/trace.h"

#include "analysis/figures.h"
#include "analysis/find.h"
#include "base/attempt.h"
#include "base/cleanup.h"
#include "command/arguments.h"
#include "command/print.h"
#include "command/words.h"
#include "expr/test_parser.h"
#include "render/forms/values.h"
#include "tensor/shape.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

/* Opened for each entry, so that the file is whole whenever the program or the debugger dies. */
static bool append_to_log(struct invocation *invocation, const char *entry) {
  struct request *request = invocation->request;
  const char *path = words_path(request->arena, invocation->options.texts[OPTION_LOG]);
  AUTO_CLOSE int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (file < 0 || write(file, entry, strlen(entry)) != (ssize_t)strlen(entry))
    return request_refuse(request, "cannot write %s: %s", path, strerror(errno));
  return true;
}

/* ---- Setting one */

bool trace_is_of_operator(const struct invocation *invocation, struct operator_choice *choice) {
  struct arena *arena = invocation->request->arena;
  const char *expression;
  const char *location = words_take_first(arena, invocation->arguments, &expression);
  return operators_family()->operators->parse_name(arena, location, true, choice);
}

static struct trace *add_trace(struct invocation *invocation, const char *location) {
  struct operator_choice choice;
  if (trace_is_of_operator(invocation, &choice))
    return traces_add_at_operators(invocation, choice, location);
  struct trace *trace = traces_add(invocation);
  if (trace)
    trace->number = program_set_trace(invocation->program, location, trace->id);
  return trace;
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  const char *expression;
  const char *location = words_take_first(request->arena, invocation->arguments, &expression);
  const char *stop_if = invocation->options.texts[OPTION_STOP_IF];
  struct operator_choice choice;
  if (!*expression && !trace_is_of_operator(invocation, &choice))
    return command_refuse_usage(invocation);
  if (!*expression && command_has(invocation, OPTION(STOP_IF) | OPTION(STATS)))
    return request_refuse(request, "--stop-if and --stats need an EXPR, such as $op.self");
  if (stop_if && !test_check_start(request, stop_if))
    return false;
  if (command_has(invocation, OPTION(LOG)) && !append_to_log(invocation, ""))
    return false;
  const struct trace *trace = add_trace(invocation, location);
  return trace && command_say(invocation, arena_format(request->arena, "tracing at breakpoint %d",
                                                       trace->number));
}

/* ---- A hit */

static const char *time_now(struct arena *arena) {
  const long nanoseconds_per_millisecond = 1000000;
  struct timespec now;
  struct tm local;
  char seconds[32];
  clock_gettime(CLOCK_REALTIME, &now);
  strftime(seconds, sizeof seconds, "%F %T", localtime_r(&now.tv_sec, &local));
  return arena_format(arena, "%s.%03ld", seconds, now.tv_nsec / nanoseconds_per_millisecond);
}

static bool describe_figures(struct invocation *invocation, const struct tensor *tensor) {
  struct request *request = invocation->request;
  struct stats stats;
  result_add_tensor(result_details(invocation->result), "tensor", tensor);
  if (!stats_compute(request, tensor, command_means(invocation), &stats))
    return false;
  figures_describe(request, result_add_record(invocation->result, "figures"), tensor, &stats);
  return request_ok(request);
}

static bool describe_subject(struct invocation *invocation, struct item item,
                             const char *expression) {
  bool is_tensor = item.kind == ITEM_TENSOR && item.tensor->dtype;
  if (is_tensor && command_has(invocation, OPTION(STATS)))
    return describe_figures(invocation, item.tensor);
  enum style style = options_for_printing(&invocation->options).style;
  bool with_header = style != STYLE_FLAT && style != STYLE_PADDLE;
  return print_describe(invocation, item, expression, with_header);
}

/* Says why the program should stop. Null if it should not, or if that cannot be told. */
static const char *check_stop(struct invocation *invocation, struct item item,
                              const char *expression) {
  struct request *request = invocation->request;
  const char *stop_if = invocation->options.texts[OPTION_STOP_IF];
  if (!stop_if)
    return NULL;
  struct operand operand = {.kind = OPERAND_ITEM, .text = expression, .item = item};
  const struct tensor *tensor = operand_to_tensor(&invocation->scope, &operand);
  struct element_test test;
  struct findings findings;
  if (!tensor || !test_parse(&invocation->scope, stop_if, &test))
    return NULL;
  if (!find_run(request, tensor, test, 1, command_means(invocation), &findings) ||
      findings.count == 0)
    return NULL;
  int64_t index[RANK_LIMIT];
  int rank = dense_parts_index(request, tensor, findings.matches[0].location, index);
  return arena_format(request->arena, "stopped by --stop-if %s: %" PRId64 " in %s, the first at %s",
                      stop_if, findings.count, expression, shape_text(request->arena, rank, index));
}

/* Ends the attempt, and returns what went wrong in it as text to show; or null. */
static const char *end_with_trouble(struct attempt attempt) {
  const char *reason = reason_from_error(attempt.request);
  if (reason)
    return reason;
  struct error failure;
  attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure);
  if (failure.kind == ERROR_NONE)
    return NULL;
  return arena_format(attempt.request->arena, "<error: %s>", failure.message);
}

static void describe_call(struct invocation *invocation) {
  struct current_call current = operators_require_call(invocation->program);
  if (current.call)
    arguments_describe(result_add_record(invocation->result, "call"), invocation->program, &current,
                       NULL);
}

static void describe_hit(struct invocation *invocation, const struct trace *trace) {
  struct request *request = invocation->request;
  struct result *result = invocation->result;
  const char *expression;
  words_take_first(request->arena, invocation->arguments, &expression);
  if (command_has(invocation, OPTION(TIMESTAMP)))
    result_add_text(result, "time", time_now(request->arena));
  result_add_integer(result, "hit", trace->hits);
  result_add_text(result, "expression", *expression ? expression : NULL);
  result_add_flag(result, "wants_figures", command_has(invocation, OPTION(STATS)));

  struct attempt attempt = attempt_begin(request);
  struct item item;
  if (!*expression)
    describe_call(invocation);
  else if (command_item(invocation, expression, &item) &&
           describe_subject(invocation, item, expression))
    result_add_text(result, "why_stop", check_stop(invocation, item, expression));
  result_add_text(result, "trouble", end_with_trouble(attempt));
}

const char *trace_hit(struct invocation *invocation, struct trace *trace, int *actions) {
  struct request *request = invocation->request;
  if (invocation->options.numbers[OPTION_FIRST_N] == 0) {
    *actions = TL_TRACE_DISABLE;
    return "";
  }
  trace->hits++;
  describe_hit(invocation, trace);
  if (!request_ok(request))
    return NULL;
  const char *entry = command_answer(invocation);
  bool is_logged = command_has(invocation, OPTION(LOG));
  if (request_ok(request) && is_logged)
    append_to_log(invocation, arena_format(request->arena, "%s\n", entry));
  if (!request_ok(request))
    return NULL;

  const char *why_stop = result_text(invocation->result, "why_stop");
  *actions = why_stop ? TL_TRACE_STOP : 0;
  if (trace->hits == invocation->options.numbers[OPTION_FIRST_N]) {
    *actions |= TL_TRACE_DISABLE;
    trace->hits = 0; /* so that enabling it again gives as many more */
  }
  if (!is_logged)
    return entry;
  return why_stop ? why_stop : "";
}

const struct command trace_command = {
    .name = "trace",
    .arguments = "LOCATION EXPR",
    .summary = "Print a tensor each time that the program passes, and go on",
    .details =
        "LOCATION is a function, FILE:LINE or *ADDRESS, and may be in a library that is not\n"
        "loaded yet.\n"
        "It may also be an operator, aten::NAME or torch.ops.SPACE.NAME. Then $op.NAME is an\n"
        "argument, and with no EXPR all of them are printed.\n"
        "A trace is a breakpoint, which the debugger lists, disables and deletes. After --first-n\n"
        "passes it disables itself.",
    .options = OPTION(FIRST_N) | OPTION(TIMESTAMP) | OPTION(STATS) | OPTION(STOP_IF) | OPTION(LOG) |
               PRINT_OPTIONS | STYLE_OPTIONS | RAW_OPTIONS,
    .run = run,
    .form = form_trace_entry,
};
