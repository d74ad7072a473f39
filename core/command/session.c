/* The public interface. Each entry point is one request. */
#include "adapters/registry.h"
#include "base/numbers.h"
#include "command/children.h"
#include "command/command.h"
#include "command/functions.h"
#include "command/help.h"
#include "command/show.h"
#include "command/trace.h"
#include "render/line.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

struct tl_session {
  struct target target;
  struct options settings;
  struct trace *traces;
  jmp_buf out_of_memory;
  locale_t locale; /* the debugger's may write 1.5 as 1,5 */
  bool busy;
};

typedef void request_handler(struct request *request, const void *input);

static enum tl_status serve(struct tl_session *session, request_handler *handle, const void *input,
                            const char **text) {
  if (session->busy) { /* a callback has made the debugger print something */
    *text = "tensorloupe is busy";
    return TL_FAILED;
  }
  struct target *target = &session->target;
  locale_t host_locale = uselocale(session->locale);
  session->busy = true;
  if (setjmp(session->out_of_memory))
    error_set(&target->error, ERROR_REFUSED, "out of memory");
  else {
    target_begin_request(target);
    struct request request = {target, &session->settings, &session->traces,
                              .options = session->settings,
                              .output = text_create(&target->results)};
    request.options.given = 0;
    handle(&request, input);
    *text = request.output.data;
    if (!target_ok(target)) {
      const char *reason = target->error.kind == ERROR_UNMAPPED ? NULL : reason_from_error(target);
      if (reason)
        error_set(&target->error, ERROR_REFUSED, "%s", reason);
    }
  }
  session->busy = false;
  uselocale(host_locale);
  if (target_ok(target))
    return TL_OK;
  *text = target->error.message;
  return target->error.kind == ERROR_INTERRUPTED ? TL_INTERRUPTED : TL_FAILED;
}

struct tl_session *tl_session_create(const struct tl_host *host) {
  struct tl_session *session = calloc(1, sizeof *session);
  if (!session || !(session->locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0))) {
    free(session);
    return NULL;
  }
  target_init(&session->target, host, &session->out_of_memory);
  session->settings = options_initial();
  return session;
}

void tl_session_destroy(struct tl_session *session) {
  if (!session)
    return;
  registry_destroy(session->target.registry);
  target_deinit(&session->target);
  traces_destroy(session->traces);
  freelocale(session->locale);
  free(session);
}

static void handle_line(struct request *request, const void *line) {
  command_run(request, line);
}

enum tl_status tl_run(struct tl_session *session, const char *line, const char **text) {
  return serve(session, handle_line, line, text);
}

int tl_was_partial(const struct tl_session *session) {
  return session->target.is_partial;
}

static struct item read_value(struct target *target, const struct tl_value *given) {
  struct value value = value_from_host(target, given);
  bool is_pointer = value.type->kind == TL_TYPE_POINTER;
  if (is_pointer)
    value = value_target(target, value);
  const struct printer *printer = registry_printer(target, value.type);
  if (!printer)
    error_set(&target->error, ERROR_REFUSED, "no printer for %s", value.type->name);
  if (!printer || (is_pointer && value.address == 0 && target_ok(target)))
    return item_from_text("<null>");
  struct item item = item_read(target, printer->read, value);
  if (target->error.kind == ERROR_DESCRIPTION && error_clear(&target->error))
    item = item_from_text(arena_format(&target->arena, "<%s>", target->error.message));
  return item;
}

struct value_input {
  const struct tl_value *value;
  bool alone;
  const struct tl_branch *branch;
};

static void handle_children(struct request *request, const void *input) {
  const struct value_input *wanted = input;
  children_report(request, read_value(request->target, wanted->value), wanted->branch);
}

enum tl_status tl_children(struct tl_session *session, const struct tl_value *value,
                           const struct tl_branch *branch, const char **text) {
  return serve(session, handle_children, &(struct value_input){value, false, branch}, text);
}

static void handle_value(struct request *request, const void *input) {
  const struct value_input *wanted = input;
  struct target *target = request->target;
  struct item item = read_value(target, wanted->value);
  struct print_options options = options_for_printing(request->settings);
  if (wanted->alone && request->settings->numbers[OPTION_FULL]) {
    show_item(request, &item, NULL, true);
    request_finish_text(request);
  } else
    text_add(&request->output, line_render(target, &item, &options, LINE_LIMIT));
}

enum tl_status tl_format(struct tl_session *session, const struct tl_value *value, int alone,
                         const char **text) {
  return serve(session, handle_value, &(struct value_input){value, alone != 0, NULL}, text);
}

struct hit_input {
  uint32_t trace;
  int *actions;
};

static void handle_hit(struct request *request, const void *input) {
  const struct hit_input *hit = input;
  *hit->actions = trace_hit(request, hit->trace);
}

enum tl_status tl_trace_hit(struct tl_session *session, uint32_t trace, int *actions,
                            const char **text) {
  *actions = 0;
  return serve(session, handle_hit, &(struct hit_input){trace, actions}, text);
}

struct call_input {
  uint32_t function;
  const struct tl_value *arguments;
  uint32_t count;
};

static void handle_call(struct request *request, const void *input) {
  const struct call_input *call = input;
  functions_call(request, call->function, call->arguments, call->count);
}

enum tl_status tl_call_function(struct tl_session *session, uint32_t index,
                                const struct tl_value *arguments, uint32_t count,
                                const char **text) {
  return serve(session, handle_call, &(struct call_input){index, arguments, count}, text);
}

static void handle_completion(struct request *request, const void *line) {
  help_complete(request->target, line, &request->output);
}

enum tl_status tl_complete(struct tl_session *session, const char *line, const char **text) {
  return serve(session, handle_completion, line, text);
}

static void refresh_registry(struct tl_session *session) {
  locale_t host_locale = uselocale(session->locale);
  if (!setjmp(session->out_of_memory))
    registry_of(&session->target);
  uselocale(host_locale);
}

enum tl_printer tl_prints(struct tl_session *session, const char *type_name) {
  if (!session->busy)
    refresh_registry(session);
  const struct registry *registry = session->target.registry;
  const struct registry_entry *entry = registry ? registry_match(registry, type_name) : NULL;
  if (!entry || entry->printer.scope == SCOPE_COMMANDS ||
      !registry_is_enabled(registry, entry, type_name))
    return TL_PRINTS_NOTHING;
  return entry->printer.scope == SCOPE_POINTERS ? TL_PRINTS_POINTERS_TOO : TL_PRINTS_VALUES;
}

const char *tl_alias(uint32_t index, const char **prefix) {
  /* The names in PyTorch's own GDB script. */
  static const char *const NAMES[] = {"torch-tensor-repr", "torch-int-array-ref-repr",
                                      "torch-dispatch-keyset-repr"};
  *prefix = "print";
  return index < COUNT_OF(NAMES) ? NAMES[index] : NULL;
}
