#include "tool/job.h"

#include "command/command.h"
#include "session/session.h"
#include "tool/tool.h"

#include <string.h>
#include <sys/resource.h>

struct answer job_run(const char *line, struct job_subjects job, struct arena *arena) {
  struct tl_host user = plain_host_callbacks(NULL);
  user =
      (struct tl_host){.size = sizeof user, .poll = user.poll, .show_progress = user.show_progress};
  struct tl_session *session = tl_session_create(&user);
  if (!session)
    return (struct answer){.status = STATUS_FAILED, .text = CANNOT_START};
  const char *text;
  enum tl_status status = session_run_on_job(session, line, job, &text);
  struct answer answer = {.status = answers_status_of(session, status),
                          .text = arena_format(arena, "%s", text)};
  tl_session_destroy(session);
  return answer;
}

static void add_whole_answer(struct answers *answers, struct answer answer) {
  if (answer.status == STATUS_FAILED)
    answers_warn(answers, NULL, answer.text);
  else
    text_format(&answers->output, "%s\n", answer.text);
  answers_count(answers, answer.status);
}

static struct job_subjects start_job(struct answers *answers, struct subject *subjects) {
  int count = answers->asked->subject_count;
  struct job_subjects job = {
      .items = ARENA_NEW(answers->output.arena, struct job_subject, (size_t)count),
      .count = (size_t)count};
  for (int i = 0; i < count; i++)
    job.items[i] = (struct job_subject){.label = subjects[i].label, .command = subjects[i].command};
  subjects_pause_together(subjects, count);
  return job;
}

/* Each core keeps a few files open. */
static void allow_many_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void job_compare(struct answers *answers, struct subject *subjects) {
  allow_many_files();
  struct job_subjects job = start_job(answers, subjects);
  for (size_t i = 0; i < job.count && !plain_host_interruption; i++) {
    if (subject_open(&subjects[i], true)) {
      job.items[i].program = session_program(subjects[i].session);
    } else {
      job.items[i].failure = subjects[i].error.message;
      answers_warn(answers, &subjects[i], job.items[i].failure);
      answers_count(answers, STATUS_FAILED);
    }
    answers_warn(answers, &subjects[i], subjects[i].warning);
  }
  if (!plain_host_interruption)
    add_whole_answer(answers, job_run(answers->asked->line.data, job, answers->output.arena));
}

static struct answer report_on(struct answers *answers, struct subject *subject, const char *line) {
  struct answer answer = {.status = STATUS_FAILED, .text = subject->error.message};
  if (subject_open(subject, true)) {
    enum tl_status status = tl_run(subject->session, line, &answer.text);
    answer.status = answers_status_of(subject->session, status);
    answer.text = arena_format(answers->output.arena, "%s", answer.text);
    answer.thread = subject->host.thread ? subject->host.thread->id : 0;
  }
  answers_warn(answers, subject, subject->warning);
  subject_close(subject);
  return answer;
}

/* Of the report's options, those that say how much to show are for the merged answer. */
static const char *merging_line(struct arena *arena, const char *line) {
  static const char *const SHOWING[] = {" --limit", " --max-output", " --max_output", NULL};
  struct text text = text_create(arena);
  text_add(&text, merge_command.name);
  for (const char *option = strstr(line, " --"); option;) {
    const char *next = strstr(option + 1, " --");
    if (string_starts_with_any(option, SHOWING))
      text_add_span(&text, option, next ? (size_t)(next - option) : strlen(option));
    option = next;
  }
  return text.data;
}

void job_report(struct answers *answers, struct subject *subjects) {
  const struct inspection *asked = answers->asked;
  struct arena *arena = answers->output.arena;
  const char *line = arena_format(arena, "%s%s", asked->line.data, asked->is_json ? "" : " --json");
  struct job_subjects job = start_job(answers, subjects);
  struct answer *reports = ARENA_NEW(arena, struct answer, job.count);
  for (size_t i = 0; i < job.count; i++) {
    if (plain_host_interruption)
      return;
    reports[i] = report_on(answers, &subjects[i], line);
    if (reports[i].status == STATUS_FAILED)
      job.items[i].failure = reports[i].text;
    else
      job.items[i].report = reports[i].text;
    job.items[i].place = -1;
  }
  struct answer merged = job_run(merging_line(arena, line), job, arena);
  for (size_t i = 0; i < job.count; i++) {
    reports[i].has_group = true;
    reports[i].group = job.items[i].place;
    if (asked->is_json) {
      answers_add(answers, &subjects[i], reports[i]);
      continue;
    }
    answers_warn(answers, &subjects[i], job.items[i].failure);
    answers_count(answers, reports[i].status);
  }
  if (!asked->is_json && merged.status != STATUS_FAILED)
    add_whole_answer(answers, merged);
  else if (!asked->is_json)
    answers_count(answers, STATUS_FAILED);
}
