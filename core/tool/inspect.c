/* `tensorloupe core` and `tensorloupe pid`: one command on each subject, with no debugger. */
#include "arch/supported.h"
#include "base/array.h"
#include "base/json_writer.h"
#include "base/numbers.h"
#include "command/command.h"
#include "memory/core_open.h"
#include "memory/packed_dump.h"
#include "memory/proc.h"
#include "session/session.h"
#include "tool/apport_report.h"
#include "tool/hold.h"
#include "tool/inspection.h"
#include "tool/plain_host.h"
#include "tool/tool.h"

#include <inttypes.h>
#include <stdio.h>

struct progress {
  struct inspection asked;
  const char *subject;
  const char *gpu_dump;         /* that goes with it; may be null */
  struct text output, warnings; /* held back, so that a slow reader cannot keep a process stopped */
  int results, status;
  bool is_completing; /* the line is to be completed, and not run */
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

/* `others` lists the threads that are in the same place, and may be null. */
static void add_result(struct progress *progress, int thread, const char *others, int status,
                       const char *text) {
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
    if (others && *others)
      text_format(output, ", and in the same place %s", others);
    text_format(output, " <==\n%s%s\n", status == STATUS_FAILED ? "error: " : "", text);
  } else if (status != STATUS_FAILED && *text)
    text_format(output, "%s\n", text);
  progress->results++;
  if (status != STATUS_OK && progress->status != STATUS_FAILED)
    progress->status = status;
}

/* One thread's answer, which is held until the others are known. */
struct answer {
  int thread, status;
  const char *text;
  const char *place; /* null if it is shown whatever the others' are */
  struct text others;
};

/* JSON has an answer for every thread. */
static void keep_answer(struct progress *progress, struct array *answers, struct answer answer) {
  struct arena *arena = answers->arena;
  for (size_t i = 0; i < answers->count && !progress->asked.is_json; i++) {
    struct answer *earlier = (struct answer *)answers->items + i;
    if (earlier->status == answer.status && string_equals(earlier->place, answer.place)) {
      text_format(&earlier->others, "%s%d", earlier->others.length ? ", " : "", answer.thread);
      return;
    }
  }
  answer.text = arena_format(arena, "%s", answer.text);
  answer.place = answer.place ? arena_format(arena, "%s", answer.place) : NULL;
  answer.others = text_create(arena);
  array_append(answers, &answer, 1);
}

static struct answer ask(const struct progress *progress, struct tl_session *session,
                         const struct thread *thread) {
  struct answer answer = {.thread = thread ? thread->id : 0, .status = STATUS_FAILED};
  const char *line = progress->asked.line.data;
  enum tl_status status = progress->is_completing ? tl_complete(session, line, &answer.text)
                                                  : tl_run(session, line, &answer.text);
  if (status != TL_OK)
    return answer;
  answer.status = tl_was_partial(session) ? STATUS_PARTIAL : STATUS_OK;
  answer.place = session_last_place(session);
  return answer;
}

/* What the user would type before another command, to look at the same subject. */
static const char *shell_command_of(const struct progress *progress) {
  const struct inspection *asked = &progress->asked;
  struct text command = text_create(progress->output.arena);
  text_format(&command, "tensorloupe %s ", asked->is_core ? "core" : "pid");
  text_add_for_shell(&command, progress->subject);
  if (progress->gpu_dump && progress->gpu_dump != progress->subject) {
    text_add(&command, " --gpu-core ");
    text_add_for_shell(&command, progress->gpu_dump);
  }
  if (*asked->sysroot) {
    text_add(&command, " --sysroot ");
    text_add_for_shell(&command, asked->sysroot);
  }
  return string_printable(command.arena, command.data);
}

static void run_on_threads(struct progress *progress, struct plain_host *host,
                           const struct thread *threads) {
  int wanted = progress->asked.thread;
  while (wanted > 0 && threads && threads->id != wanted)
    threads = threads->next;
  struct tl_host callbacks = plain_host_callbacks(host);
  struct tl_session *session = wanted > 0 && !threads ? NULL : tl_session_create(&callbacks);
  if (!session) {
    add_result(progress, 0, NULL, STATUS_FAILED,
               threads ? CANNOT_START : "it has no such thread: see --thread all");
    return;
  }
  session_assume_frozen(session);
  session_set_shell_command(session, shell_command_of(progress));
  const char *refusal;
  if (progress->gpu_dump && session_use_gpu_dump(session, progress->gpu_dump, &refusal) != TL_OK) {
    add_result(progress, 0, NULL, STATUS_FAILED, refusal);
    tl_session_destroy(session);
    return;
  }
  struct array answers = array_create(progress->output.arena, sizeof(struct answer));
  for (host->thread = threads; !plain_host_interruption; host->thread = host->thread->next) {
    keep_answer(progress, &answers, ask(progress, session, host->thread));
    if (wanted != ALL_THREADS || !host->thread || !host->thread->next)
      break;
  }
  tl_session_destroy(session);
  for (size_t i = 0; i < answers.count; i++) {
    const struct answer *answer = (const struct answer *)answers.items + i;
    add_result(progress, answer->thread, answer->others.data, answer->status, answer->text);
  }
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

/* A kernel's fault needs no host, and often there is no core of that. */
static void inspect_gpu_dump_alone(struct progress *progress, struct error *error) {
  const char *line = progress->asked.line.data;
  if (progress->gpu_dump || !(string_starts_with(line, kernel_command.name) ||
                              string_starts_with(line, report_command.name))) {
    core_file_refuse_gpu_dump(error, string_printable(progress->output.arena, progress->subject));
    return;
  }
  struct plain_host host = {.architecture = architecture_default()};
  progress->gpu_dump = progress->subject;
  run_on_threads(progress, &host, NULL);
}

static void inspect_core(struct progress *progress, struct error *error) {
  struct tl_host user = plain_host_callbacks(NULL);
  struct request unpacking = {0};
  request_begin(&unpacking, &user, progress->output.arena->out_of_memory);
  Elf64_Ehdr header = packed_dump_header(&unpacking, progress->subject);
  if (core_file_is_of_a_gpu(&header)) {
    inspect_gpu_dump_alone(progress, error);
  } else {
    const char *path = apport_unpack_core(&unpacking, progress->subject);
    if (path)
      inspect_unpacked_core(progress, path, error);
    else
      *error = unpacking.error;
  }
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

const char *tool_offers_for(const struct inspection *asked, struct arena *arena) {
  struct progress progress = {.asked = *asked,
                              .subject = asked->subjects[0],
                              .output = text_create(arena),
                              .warnings = text_create(arena),
                              .is_completing = true};
  progress.asked.subject_count = 1;
  progress.asked.thread = MAX(asked->thread, FIRST_THREAD);
  /* A packed core would take too long for a Tab. */
  if (asked->is_core)
    inspect_unpacked_core(&progress, progress.subject, &(struct error){0});
  else
    inspect_process(&progress, &(struct error){0});
  return progress.output.data;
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
    progress.gpu_dump = progress.asked.gpu_dumps[i];
    if (progress.asked.is_core)
      inspect_core(&progress, &own);
    else
      inspect_process(&progress, &own);
    if (own.kind != ERROR_NONE)
      add_result(&progress, 0, NULL, STATUS_FAILED, own.message);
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
