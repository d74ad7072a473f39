/* The public interface. Each entry point that can look at the program is one request. */
#include "session/session.h"

#include "base/numbers.h"
#include "command/catch.h"
#include "command/gpu_core.h"
#include "command/table.h"
#include "command/trace.h"
#include "expr/names.h"
#include "program/lifecycle.h"
#include "session/completion.h"
#include "session/functions.h"
#include "session/printing.h"

#include <locale.h>
#include <stdlib.h>

struct tl_session {
  struct program program;
  struct request request;    /* the latest, which is kept because its answer is in it */
  struct registry *registry; /* null until it is first needed */
  struct options settings;
  struct trace *traces;
  const char *place;         /* see session_last_place */
  const char *shell_command; /* see session_set_shell_command */
  const struct string_map *answered_places;
  bool is_one_of_several;
  jmp_buf out_of_memory;
  locale_t locale; /* the debugger's may write 1.5 as 1,5 */
  bool is_busy;
};

/* Our own text needs no locale: see base/utf8.h. A system's libarchive does, to give a name in a
 * .npz file that is not ASCII. The wheel's copy does not, so there the two serve alike. */
static locale_t create_locale(void) {
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  return utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C", (locale_t)0);
}

struct tl_session *tl_session_create(const struct tl_host *host) {
  struct tl_session *session = calloc(1, sizeof *session);
  if (!session)
    return NULL;
  session->locale = create_locale();
  if (!session->locale) {
    free(session);
    return NULL;
  }
  program_init(&session->program, host, &session->out_of_memory);
  session->settings = options_initial();
  return session;
}

void tl_session_destroy(struct tl_session *session) {
  if (!session)
    return;
  request_end(&session->request);
  registry_destroy(session->registry);
  program_deinit(&session->program);
  traces_destroy(session->traces);
  freelocale(session->locale);
  free(session);
}

static struct registry *registry_of(struct tl_session *session) {
  if (!session->registry)
    session->registry = registry_create(&session->out_of_memory);
  return session->registry;
}

/* Returns the answer, which means nothing if the request has an error. */
typedef const char *request_handler(struct invocation *invocation, const void *input);

/* A failure to read the program is worded as it would be in place of values: `<not in core: ...>`.
 * An unmapped address needs no label. */
static void label_failure(struct request *request) {
  if (request->error.kind == ERROR_UNMAPPED)
    return;
  const char *reason = reason_from_error(request);
  if (reason)
    error_set(&request->error, ERROR_REFUSED, "%s", reason);
}

static const char *handle_request(struct tl_session *session, request_handler *handle,
                                  const void *input) {
  struct request *request = &session->request;
  session->place = NULL;
  request_end(request);
  request_begin(request, &session->program.host, &session->out_of_memory);
  program_join_request(&session->program, request);
  struct invocation invocation = {
      .request = request,
      .program = &session->program,
      .scope = {.program = &session->program,
                .registry = registry_of(session),
                .resolvers = STANDARD_RESOLVERS},
      .settings = &session->settings,
      .traces = &session->traces,
      .shell_command = session->shell_command,
      .is_one_of_several = session->is_one_of_several,
      .answered_places = session->answered_places,
      .options = session->settings,
      .result = result_create(request->arena),
  };
  invocation.options.given = 0;
  const char *answer = handle(&invocation, input);
  session->place = invocation.place;
  label_failure(request);
  return answer;
}

static enum tl_status serve(struct tl_session *session, request_handler *handle, const void *input,
                            const char **text) {
  if (session->is_busy) { /* a callback has made the debugger print something */
    *text = "tensorloupe is busy";
    return TL_FAILED;
  }
  struct error *error = &session->request.error;
  locale_t host_locale = uselocale(session->locale);
  session->is_busy = true;
  if (setjmp(session->out_of_memory))
    error_set(error, ERROR_REFUSED, "out of memory");
  else
    *text = handle_request(session, handle, input);
  request_release_resources(&session->request);
  session->is_busy = false;
  uselocale(host_locale);
  if (error->kind == ERROR_NONE)
    return TL_OK;
  *text = error->message;
  return error->kind == ERROR_INTERRUPTED ? TL_INTERRUPTED : TL_FAILED;
}

static const char *handle_line(struct invocation *invocation, const void *line) {
  return table_run(invocation, line);
}

enum tl_status tl_run(struct tl_session *session, const char *line, const char **text) {
  return serve(session, handle_line, line, text);
}

struct job_input {
  const char *line;
  struct job_subjects job;
};

static const char *handle_job(struct invocation *invocation, const void *input) {
  const struct job_input *wanted = input;
  invocation->job = wanted->job;
  for (size_t i = 0; i < wanted->job.count; i++)
    if (wanted->job.items[i].program)
      program_lend(wanted->job.items[i].program, invocation->request->results.out_of_memory);
  return table_run(invocation, wanted->line);
}

enum tl_status session_run_on_job(struct tl_session *session, const char *line,
                                  struct job_subjects job, const char **text) {
  struct job_input input = {.line = line, .job = job};
  return serve(session, handle_job, &input, text);
}

struct program *session_program(struct tl_session *session) {
  return &session->program;
}

void session_make_one_of_several(struct tl_session *session) {
  session->is_one_of_several = true;
}

static const char *handle_gpu_dump(struct invocation *invocation, const void *path) {
  gpu_core_choose(invocation, path);
  return "";
}

enum tl_status session_use_gpu_dump(struct tl_session *session, const char *path,
                                    const char **text) {
  return serve(session, handle_gpu_dump, path, text);
}

void session_assume_frozen(struct tl_session *session) {
  session->program.is_frozen = true;
}

void session_set_shell_command(struct tl_session *session, const char *command) {
  session->shell_command = command;
}

void session_skip_places(struct tl_session *session, const struct string_map *places) {
  session->answered_places = places;
}

const char *session_last_place(const struct tl_session *session) {
  return session->place;
}

int tl_was_partial(const struct tl_session *session) {
  return session->request.is_partial;
}

struct format_input {
  const struct tl_value *value;
  bool alone;
};

static const char *handle_format(struct invocation *invocation, const void *input) {
  const struct format_input *wanted = input;
  return printing_format(invocation, wanted->value, wanted->alone);
}

enum tl_status tl_format(struct tl_session *session, const struct tl_value *value, int alone,
                         const char **text) {
  struct format_input input = {.value = value, .alone = alone != 0};
  return serve(session, handle_format, &input, text);
}

struct children_input {
  const struct tl_value *value;
  const struct tl_branch *branch;
};

static const char *handle_children(struct invocation *invocation, const void *input) {
  const struct children_input *wanted = input;
  return printing_children(invocation, wanted->value, wanted->branch);
}

enum tl_status tl_children(struct tl_session *session, const struct tl_value *value,
                           const struct tl_branch *branch, const char **text) {
  struct children_input input = {.value = value, .branch = branch};
  return serve(session, handle_children, &input, text);
}

struct hit_input {
  uint32_t trace;
  int *actions;
};

static const char *handle_hit(struct invocation *invocation, const void *input) {
  const struct hit_input *hit = input;
  struct trace *trace = traces_resume(invocation, hit->trace);
  return trace ? trace_hit(invocation, trace, hit->actions) : NULL;
}

enum tl_status tl_trace_hit(struct tl_session *session, uint32_t trace, int *actions,
                            const char **text) {
  *actions = 0;
  struct hit_input input = {.trace = trace, .actions = actions};
  return serve(session, handle_hit, &input, text);
}

struct catch_input {
  uint32_t trace;
  const struct tl_hit *hit;
  int *actions;
};

static const char *handle_catch_hit(struct invocation *invocation, const void *input) {
  const struct catch_input *hit = input;
  return catch_hit(invocation, hit->trace, hit->hit, hit->actions);
}

enum tl_status tl_catch_hit(struct tl_session *session, uint32_t trace, const struct tl_hit *hit,
                            int *actions, const char **text) {
  *actions = 0;
  struct catch_input input = {.trace = trace, .hit = hit, .actions = actions};
  return serve(session, handle_catch_hit, &input, text);
}

struct call_input {
  uint32_t function;
  const struct tl_value *arguments;
  uint32_t count;
};

static const char *handle_call(struct invocation *invocation, const void *input) {
  const struct call_input *call = input;
  return functions_call(invocation, call->function, call->arguments, call->count);
}

enum tl_status tl_call_function(struct tl_session *session, uint32_t index,
                                const struct tl_value *arguments, uint32_t count,
                                const char **text) {
  struct call_input input = {.function = index, .arguments = arguments, .count = count};
  return serve(session, handle_call, &input, text);
}

static const char *handle_completion(struct invocation *invocation, const void *line) {
  return completion_offer(&invocation->scope, line);
}

enum tl_status tl_complete(struct tl_session *session, const char *line, const char **text) {
  return serve(session, handle_completion, line, text);
}

/* This has a request of its own, so that the last answer stays valid. Running out of memory only
 * leaves the registry as it was. */
static void refresh_registry(struct tl_session *session) {
  struct request *request = calloc(1, sizeof *request);
  if (!request)
    return;
  locale_t host_locale = uselocale(session->locale);
  request_begin(request, &session->program.host, &session->out_of_memory);
  if (!setjmp(session->out_of_memory))
    registry_refresh(registry_of(session), request);
  request_end(request);
  uselocale(host_locale);
  free(request);
}

enum tl_printer tl_prints(struct tl_session *session, const char *type_name) {
  if (!session->is_busy)
    refresh_registry(session);
  const struct registry *registry = session->registry;
  const struct registry_entry *entry = registry ? registry_match(registry, type_name) : NULL;
  if (!entry || !registry_is_enabled(registry, entry, type_name))
    return TL_PRINTS_NOTHING;
  switch (entry->printer.scope) {
  case SCOPE_POINTERS:
    return TL_PRINTS_POINTERS_TOO;
  case SCOPE_VALUES:
    return TL_PRINTS_VALUES;
  default:
    return TL_PRINTS_NOTHING;
  }
}

enum tl_printer tl_prints_heirs(struct tl_session *session, const char *base_name) {
  enum tl_printer printer = tl_prints(session, base_name);
  if (printer == TL_PRINTS_NOTHING)
    return printer;
  return registry_match(session->registry, base_name)->printer.is_inherited ? printer
                                                                            : TL_PRINTS_NOTHING;
}

const char *tl_alias(uint32_t index, const char **prefix) {
  /* The names in PyTorch's own GDB script. */
  static const char *const NAMES[] = {"torch-tensor-repr", "torch-int-array-ref-repr",
                                      "torch-dispatch-keyset-repr"};
  *prefix = "print";
  return index < COUNT_OF(NAMES) ? NAMES[index] : NULL;
}
