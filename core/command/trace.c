#include "command/trace.h"

#include "analysis/stats.h"
#include "base/cleanup.h"
#include "command/show.h"
#include "command/subject.h"
#include "command/syntax.h"
#include "command/test.h"
#include "render/header.h"
#include "tensor/shape.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void traces_destroy(struct trace *traces) {
  for (struct trace *next; traces; traces = next) {
    next = traces->next;
    free(traces);
  }
}

/* Opened for each entry, so that the file is whole whenever the program or the debugger dies. */
static bool append_to_log(struct request *request, const char *entry) {
  const char *path = syntax_path(&request->target->arena, request->options.texts[OPTION_LOG]);
  AUTO_CLOSE int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  return (file >= 0 && write(file, entry, strlen(entry)) == (ssize_t)strlen(entry)) ||
         target_refuse(request->target, "cannot write %s: %s", path, strerror(errno));
}

static bool create(struct request *request, const char *location) {
  struct target *target = request->target;
  const char *stop_if = request->options.texts[OPTION_STOP_IF];
  struct test test;
  /* A comparison's bound may be a variable, which exists only at a hit. */
  if (stop_if && test_locate(stop_if) != stop_if && !test_parse(target, stop_if, &test))
    return false;
  if (request_has(request, OPTION(LOG)) && !append_to_log(request, ""))
    return false;
  size_t length = strlen(request->line) + 1;
  struct trace *trace = calloc(1, sizeof *trace + length), *older = *request->traces;
  if (!trace)
    return target_refuse(target, "out of memory");
  *trace = (struct trace){older, .id = older ? older->id + 1 : 1};
  memcpy(trace->line, request->line, length);
  *request->traces = trace;
  int number = target_set_trace(target, location, trace->id);
  text_format(&request->output, "tracing at breakpoint %d", number);
  return target_ok(target);
}

static void add_timestamp(struct text *text) {
  struct timespec now;
  struct tm local;
  char clock[32];
  clock_gettime(CLOCK_REALTIME, &now);
  strftime(clock, sizeof clock, "%F %T", localtime_r(&now.tv_sec, &local));
  text_format(text, "[%s.%03ld]", clock, now.tv_nsec / 1000000);
}

static void add_stats(struct request *request, const struct tensor *tensor) {
  struct text *text = &request->output;
  struct stats stats;
  const struct moments *moments = &stats.moments;
  header_add_start(text, tensor, SIZE_MAX);
  if (!stats_compute(request->target, tensor, request_threads(request), NULL, &stats))
    return;
  text_format(text, " nan=%" PRId64 " inf=%" PRId64 " zeros=%" PRId64, moments->nan, moments->inf,
              moments->zeros);
  if (moments->finite)
    text_format(text, " min=%s max=%s mean=%g",
                show_figure(text->arena, stats.kind, stats_extreme(&stats, moments->min)),
                show_figure(text->arena, stats.kind, stats_extreme(&stats, moments->max)),
                (double)moments->mean);
  if (moments->finite > 1)
    text_format(text, " std=%g", stats_deviation(&stats));
}

/* Says why the program should stop, if it should. */
static const char *check_stop(struct request *request, const struct item *item,
                              const char *expression) {
  struct target *target = request->target;
  const char *text = request->options.texts[OPTION_STOP_IF];
  const struct tensor *tensor = text ? item_require_tensor(target, item, expression) : NULL;
  struct test test;
  struct findings findings;
  int64_t index[RANK_LIMIT];
  if (!tensor || !test_parse(target, text, &test) ||
      !find_run(target, tensor, test, 1, request_threads(request), &findings) || !findings.count)
    return NULL;
  int rank = pieces_index(target, tensor, findings.matches->location, index);
  return arena_format(&target->arena, "stopped by --stop-if %s: %" PRId64 " in %s, the first at %s",
                      text, findings.count, expression, shape_text(&target->arena, rank, index));
}

static const char *add_entry(struct request *request, const char *expression) {
  struct text *text = &request->output;
  enum style style = show_style(request);
  bool is_block = style == STYLE_PADDLE && !request_has(request, OPTION(STATS));
  const char *message = request->options.texts[OPTION_MESSAGE];
  if (request_has(request, OPTION(TIMESTAMP))) {
    add_timestamp(text);
    text_add(text, is_block ? "\n" : " ");
  }
  if (!is_block)
    text_format(text, "%s%s#%" PRId64 " %s = ", message ? message : "", message ? " " : "",
                request->hit->hits, expression);
  struct item item;
  if (!subject_item(request, expression, &item))
    return NULL;
  if (request_has(request, OPTION(STATS)) && item.kind == ITEM_TENSOR && item.tensor->dtype)
    add_stats(request, item.tensor);
  else
    show_item(request, &item, expression, style < STYLE_FLAT);
  return check_stop(request, &item, expression);
}

static bool hit(struct request *request, const char *expression) {
  struct target *target = request->target;
  struct trace *trace = request->hit;
  struct text *text = &request->output;
  trace->hits++;
  const char *why_stop = add_entry(request, expression);
  if (target->error.kind == ERROR_INTERRUPTED)
    return false;
  request_finish_text(request);
  const char *trouble = reason_from_error(target);
  if (trouble || error_clear(&target->error))
    text_format(text, "%s%s", string_ends_with(text->data, " ") || !text->length ? "" : " ",
                trouble ? trouble
                        : arena_format(text->arena, "<error: %s>", target->error.message));
  if (why_stop)
    text_format(text, "\n%s", why_stop);
  trace->actions = why_stop ? TL_TRACE_STOP : 0;
  if (trace->hits == request->options.numbers[OPTION_FIRST_N]) {
    trace->actions |= TL_TRACE_DISABLE;
    trace->hits = 0; /* so that enabling it again gives as many more */
  }
  request->is_finished = true;
  if (!request_has(request, OPTION(LOG)))
    return true;
  const char *entry = arena_format(text->arena, "%s\n", text->data);
  text_cut(text, 0);
  text_add(text, why_stop ? why_stop : "");
  return append_to_log(request, entry);
}

static bool run(struct request *request) {
  const char *expression,
      *location = syntax_take_first_word(&request->target->arena, request->arguments, &expression);
  if (!*expression)
    return request_refuse_usage(request);
  return request->hit ? hit(request, expression) : create(request, location);
}

int trace_hit(struct request *request, uint32_t id) {
  struct trace *trace = *request->traces;
  while (trace && trace->id != id)
    trace = trace->next;
  if (!trace)
    return error_set(&request->target->error, ERROR_REFUSED, "there is no trace %" PRIu32, id);
  request->hit = trace;
  return command_run(request, trace->line) ? trace->actions : 0;
}

const struct command trace_command = {"trace",
                                      "LOCATION EXPR",
                                      "Print a tensor each time that the program passes, and go on",
                                      "LOCATION is a function, FILE:LINE or *ADDRESS, and may be "
                                      "in a library that is not loaded yet.\n"
                                      "A trace is a breakpoint, which the debugger lists, disables "
                                      "and deletes. After --first-n passes\n"
                                      "it disables itself.",
                                      OPTION(FIRST_N) | OPTION(TIMESTAMP) | OPTION(STATS) |
                                          OPTION(STOP_IF) | OPTION(LOG) | PRINT_OPTIONS |
                                          STYLE_OPTIONS | RAW_OPTIONS,
                                      run};
