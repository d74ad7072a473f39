/* `tensorloupe core` and `tensorloupe pid`: one command on each subject, with no debugger. */
#include "arch/supported.h"
#include "base/json_writer.h"
#include "memory/core_open.h"
#include "memory/proc.h"
#include "tool/hold.h"
#include "tool/inspection.h"
#include "tool/packed_core.h"
#include "tool/plain_host.h"
#include "tool/tool.h"

#include <inttypes.h>
#include <stdio.h>

struct progress {
  struct inspection asked;
  const char *subject;
  struct text output, warnings; /* held back, so that a slow reader cannot keep a process stopped */
  int results, status;
};

static bool has_several_results(const struct inspection *asked) {
  return asked->subject_count > 1 || asked->thread == ALL_THREADS;
}

static void warn(struct progress *progress, const char *message) {
  bool is_named = progress->asked.subject_count > 1;
  text_format(&progress->warnings, "tensorloupe: %s%s%s\n",
              is_named ? string_printable(progress->output.arena, progress->subject) : "",
              is_named ? ": " : "", message);
}

static void add_json_result(struct progress *progress, int thread, int status, const char *text) {
  struct text *output = &progress->output;
  bool has_failed = status == STATUS_FAILED;
  text_add(output, progress->results ? ",\n" : "[");
  struct json_writer writer = {.text = output};
  json_open_object(&writer);
  json_write_key(&writer, progress->asked.is_core ? "core" : "pid");
  if (progress->asked.is_core)
    json_write_string(&writer, string_printable(output->arena, progress->subject));
  else
    json_write_integer(&writer, inspection_id(progress->subject));
  json_write_key(&writer, "thread");
  if (thread)
    json_write_integer(&writer, thread);
  else
    json_write_verbatim(&writer, "null");
  json_write_key(&writer, "status");
  json_write_integer(&writer, status);
  json_write_key(&writer, "error");
  json_write_string(&writer, has_failed ? text : NULL);
  json_write_key(&writer, "result");
  json_write_verbatim(&writer, has_failed ? "null" : text);
  json_close_object(&writer);
}

static void add_result(struct progress *progress, int thread, int status, const char *text) {
  struct text *output = &progress->output;
  bool is_one_of_several = has_several_results(&progress->asked);
  if (status == STATUS_FAILED)
    warn(progress, text);
  if (is_one_of_several && progress->asked.is_json)
    add_json_result(progress, thread, status, text);
  else if (is_one_of_several) {
    text_format(output, "%s==> %s", progress->results ? "\n" : "",
                string_printable(output->arena, progress->subject));
    if (thread && progress->asked.thread == ALL_THREADS)
      text_format(output, ", thread %d", thread);
    text_format(output, " <==\n%s%s\n", status == STATUS_FAILED ? "error: " : "", text);
  } else if (status != STATUS_FAILED && *text)
    text_format(output, "%s\n", text);
  progress->results++;
  if (status != STATUS_OK && progress->status != STATUS_FAILED)
    progress->status = status;
}

static void run_on_threads(struct progress *progress, struct plain_host *host,
                           const struct thread *threads) {
  int wanted = progress->asked.thread;
  while (wanted > 0 && threads && threads->id != wanted)
    threads = threads->next;
  struct tl_host callbacks = plain_host_callbacks(host);
  struct tl_session *session = wanted > 0 && !threads ? NULL : tl_session_create(&callbacks);
  if (!session)
    add_result(progress, 0, STATUS_FAILED,
               threads ? CANNOT_START : "it has no such thread: see --thread all");
  for (host->thread = threads; session && !plain_host_interruption;
       host->thread = host->thread->next) {
    const char *text;
    enum tl_status status = tl_run(session, progress->asked.line.data, &text);
    add_result(progress, host->thread ? host->thread->id : 0,
               status != TL_OK           ? STATUS_FAILED
               : tl_was_partial(session) ? STATUS_PARTIAL
                                         : STATUS_OK,
               text);
    if (wanted != ALL_THREADS || !host->thread || !host->thread->next)
      break;
  }
  tl_session_destroy(session);
}

static void inspect_unpacked_core(struct progress *progress, const char *path,
                                  struct error *error) {
  struct arena *arena = progress->output.arena;
  struct core_file *core = core_file_open_as(arena, path, progress->subject, error);
  if (!core)
    return;
  core_file_close(core);
  if (core->size < core->whole_size)
    warn(progress,
         arena_format(arena, "the core is cut short: it has %" PRIu64 " of its %" PRIu64 " bytes%s",
                      core->size, core->whole_size,
                      core->mapping_count > 0 ? "" : ", and has lost its list of libraries"));
  struct plain_host host = {.identity.kind = TL_TARGET_CORE, .architecture = core->architecture};
  snprintf(host.identity.core_path, TL_PATH_MAX, "%s", path);
  snprintf(host.identity.sysroot, TL_PATH_MAX, "%s", progress->asked.sysroot);
  run_on_threads(progress, &host, core->threads);
}

static void inspect_core(struct progress *progress, struct error *error) {
  struct tl_host user = plain_host_callbacks(NULL);
  struct request unpacking = {0};
  request_begin(&unpacking, &user, progress->output.arena->out_of_memory);
  const char *path = packed_core_unpack(&unpacking, progress->subject);
  if (path)
    inspect_unpacked_core(progress, path, error);
  else
    *error = unpacking.error;
  request_end(&unpacking);
}

static void inspect_process(struct progress *progress, struct error *error) {
  struct arena *arena = progress->output.arena;
  struct plain_host host = {
      .identity = {.kind = TL_TARGET_PROCESS, .pid = inspection_id(progress->subject)},
      .architecture = architecture_default()};
  struct hold hold;
  signal(SIGTSTP, SIG_IGN); /* Ctrl-Z would stop both */
  if (hold_begin(&hold, host.identity.pid, host.architecture, error)) {
    host.mappings = process_mappings(arena, host.identity.pid);
    run_on_threads(progress, &host, hold.threads);
  }
  hold_end(&hold);
  signal(SIGTSTP, SIG_DFL);
}

static void note_interruption(int number) {
  plain_host_interruption = number;
}

int tool_inspect(int count, char **arguments, struct arena *arena, struct error *error) {
  struct progress progress = {.output = text_create(arena), .warnings = text_create(arena)};
  if (!inspection_parse(&progress.asked, count, arguments, arena, error))
    return STATUS_USAGE;
  /* Stopping in good order leaves no partial file. A second signal ends it at once. */
  for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++)
    sigaction(*number,
              &(struct sigaction){.sa_handler = note_interruption, .sa_flags = (int)SA_RESETHAND},
              NULL);
  for (int i = 0; i < progress.asked.subject_count && !plain_host_interruption; i++) {
    struct error own = {0};
    progress.subject = progress.asked.subjects[i];
    if (progress.asked.is_core)
      inspect_core(&progress, &own);
    else
      inspect_process(&progress, &own);
    if (own.kind != ERROR_NONE)
      add_result(&progress, 0, STATUS_FAILED, own.message);
    fputs(progress.warnings.data, stderr);
    text_cut(&progress.warnings, 0);
    fputs(progress.output.data, stdout);
    fflush(stdout);
    text_cut(&progress.output, 0);
  }
  if (progress.asked.is_json && has_several_results(&progress.asked))
    puts(progress.results ? "]" : "[]");
  return plain_host_interruption ? STATUS_SIGNALLED + plain_host_interruption : progress.status;
}
