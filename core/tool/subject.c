#include "tool/subject.h"

#include "arch/supported.h"
#include "command/command.h"
#include "memory/core_open.h"
#include "memory/packed_dump.h"
#include "memory/proc.h"
#include "session/session.h"
#include "tool/apport_report.h"
#include "tool/tool.h"

#include <inttypes.h>
#include <stdio.h>

static const char *shell_command_of(const struct subject *subject, struct arena *arena) {
  const struct inspection *asked = subject->asked;
  struct text command = text_create(arena);
  text_format(&command, "tensorloupe %s ", asked->is_core ? "core" : "pid");
  text_add_for_shell(&command, subject->name);
  if (subject->gpu_dump) {
    text_add(&command, " --gpu-core ");
    text_add_for_shell(&command, subject->gpu_dump);
  }
  if (*asked->sysroot) {
    text_add(&command, " --sysroot ");
    text_add_for_shell(&command, asked->sysroot);
  }
  return string_printable(arena, command.data);
}

struct subject *subjects_create(const struct inspection *asked, struct arena *arena) {
  struct subject *subjects = ARENA_NEW(arena, struct subject, (size_t)asked->subject_count);
  for (int i = 0; i < asked->subject_count; i++) {
    struct subject *subject = &subjects[i];
    subject->asked = asked;
    subject->name = asked->subjects[i];
    subject->label = arena_format(arena, "%s%s", asked->is_core ? "" : "pid ",
                                  string_printable(arena, subject->name));
    subject->gpu_dump = asked->gpu_dumps[i];
    subject->command = shell_command_of(subject, arena);
    subject->lasting = arena;
    subject->arena.out_of_memory = arena->out_of_memory;
  }
  return subjects;
}

/* ---- Processes */

/* While any is held, Ctrl-Z would stop that as well. */
static int held_count;

static void start_pausing(struct subject *subject) {
  held_count++;
  signal(SIGTSTP, SIG_IGN);
  subject->is_held = true;
  hold_start(&subject->hold, inspection_id(subject->name), architecture_default(), &subject->error);
}

static bool is_repeated(const struct subject *subjects, int place) {
  for (int i = 0; i < place; i++)
    if (inspection_id(subjects[i].name) == inspection_id(subjects[place].name))
      return true;
  return false;
}

void subjects_pause_together(struct subject *subjects, int count) {
  for (int i = 0; i < count && !subjects->asked->is_core; i++) {
    if (is_repeated(subjects, i))
      error_set(&subjects[i].error, ERROR_REFUSED, "it is given twice");
    else
      start_pausing(&subjects[i]);
  }
  for (int i = 0; i < count; i++)
    if (subjects[i].is_held)
      hold_wait(&subjects[i].hold);
}

static const struct thread *open_process(struct subject *subject) {
  if (!subject->is_held) {
    start_pausing(subject);
    hold_wait(&subject->hold);
  }
  int pid = inspection_id(subject->name);
  subject->host = (struct plain_host){.identity = {.kind = TL_TARGET_PROCESS, .pid = pid},
                                      .architecture = architecture_default(),
                                      .mappings = process_mappings(&subject->arena, pid)};
  return subject->hold.threads;
}

/* ---- Cores */

static const struct thread *open_unpacked_core(struct subject *subject, const char *path) {
  struct core_file *core = core_file_open_as(&subject->arena, path, subject->name, &subject->error);
  if (!core)
    return NULL;
  core_file_close(core);
  if (core->size < core->whole_size)
    subject->warning = arena_format(
        subject->lasting, "the core is cut short: it has %" PRIu64 " of its %" PRIu64 " bytes%s",
        core->size, core->whole_size,
        core->mapping_count > 0 ? "" : ", and has lost its list of libraries");
  struct plain_host *host = &subject->host;
  *host = (struct plain_host){.identity.kind = TL_TARGET_CORE, .architecture = core->architecture};
  snprintf(host->identity.core_path, TL_PATH_MAX, "%s", path);
  snprintf(host->identity.sysroot, TL_PATH_MAX, "%s", subject->asked->sysroot);
  return core->threads;
}

/* A kernel's fault needs no host, and often there is no core of that. */
static void open_gpu_dump_alone(struct subject *subject) {
  if (subject->gpu_dump || !(inspection_runs(subject->asked, &kernel_command) ||
                             inspection_runs(subject->asked, &report_command))) {
    core_file_refuse_gpu_dump(&subject->error, subject->label);
    return;
  }
  subject->host = (struct plain_host){.architecture = architecture_default()};
  subject->gpu_dump = subject->name;
}

static const struct thread *open_core(struct subject *subject) {
  subject->user = plain_host_callbacks(NULL);
  request_begin(&subject->unpacking, &subject->user, subject->arena.out_of_memory);
  Elf64_Ehdr header = packed_dump_header(&subject->unpacking, subject->name);
  if (core_file_is_of_a_gpu(&header)) {
    open_gpu_dump_alone(subject);
    return NULL;
  }
  const char *path = apport_unpack_core(&subject->unpacking, subject->name);
  if (path)
    return open_unpacked_core(subject, path);
  subject->error = subject->unpacking.error;
  return NULL;
}

/* ---- Either */

static bool start_session(struct subject *subject, const struct thread *threads) {
  int wanted = subject->asked->thread;
  while (wanted > 0 && threads && threads->id != wanted)
    threads = threads->next;
  if (wanted > 0 && !threads)
    return error_set(&subject->error, ERROR_REFUSED, "it has no such thread: see --thread all");
  subject->host.thread = threads;
  struct tl_host callbacks = plain_host_callbacks(&subject->host);
  struct tl_session *session = subject->session = tl_session_create(&callbacks);
  if (!session)
    return error_set(&subject->error, ERROR_REFUSED, CANNOT_START);
  session_assume_frozen(session);
  session_set_shell_command(session, subject->command);
  if (subject->asked->subject_count > 1)
    session_make_one_of_several(session);
  const char *refusal;
  if (subject->gpu_dump && session_use_gpu_dump(session, subject->gpu_dump, &refusal) != TL_OK)
    return error_set(&subject->error, ERROR_REFUSED, "%s", refusal);
  return true;
}

bool subject_open(struct subject *subject, bool may_unpack) {
  if (subject->error.kind != ERROR_NONE)
    return false;
  const struct thread *threads;
  if (!subject->asked->is_core)
    threads = open_process(subject);
  else if (may_unpack)
    threads = open_core(subject);
  else
    threads = open_unpacked_core(subject, subject->name);
  return subject->error.kind == ERROR_NONE && start_session(subject, threads);
}

void subject_close(struct subject *subject) {
  tl_session_destroy(subject->session);
  subject->session = NULL;
  if (subject->is_held) {
    hold_end(&subject->hold);
    subject->is_held = false;
    if (--held_count == 0)
      signal(SIGTSTP, SIG_DFL);
  }
  request_end(&subject->unpacking);
  arena_clear(&subject->arena);
}
