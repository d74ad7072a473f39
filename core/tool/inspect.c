/* `tensorloupe core` and `tensorloupe pid`: one command on each subject, with no debugger. */
#include "base/array.h"
#include "base/numbers.h"
#include "command/command.h"
#include "session/session.h"
#include "tool/job.h"
#include "tool/tool.h"

/* One thread's answer, which is held until the others are known. */
struct thread_answer {
  struct answer answer;
  const char *place; /* null if it is shown whatever the others' are */
  struct text others;
};

/* `places` has 1 + the number of each place's answer. JSON has an answer for every thread, so there
 * it stays empty. */
static void keep_answer(struct array *kept, struct string_map *places, struct thread_answer new,
                        bool is_json) {
  struct arena *arena = kept->arena;
  size_t known = new.place ? string_map_get(places, new.place) : 0;
  if (known) {
    struct text *others = &((struct thread_answer *)kept->items)[known - 1].others;
    text_format(others, "%s%d", others->length ? ", " : "", new.answer.thread);
    return;
  }
  new.answer.text = arena_format(arena, "%s", new.answer.text);
  new.others = text_create(arena);
  array_append(kept, &new, 1);
  if (new.place && !is_json)
    string_map_put(places, arena_format(arena, "%s", new.place), kept->count);
}

static struct thread_answer ask(const struct subject *subject, const char *line) {
  const struct thread *thread = subject->host.thread;
  struct thread_answer new = {.answer.thread = thread ? thread->id : 0};
  enum tl_status status = tl_run(subject->session, line, &new.answer.text);
  new.answer.status = answers_status_of(subject->session, status);
  new.place = status == TL_OK ? session_last_place(subject->session) : NULL;
  return new;
}

static void run_on_threads(struct answers *answers, struct subject *subject) {
  const struct inspection *asked = answers->asked;
  struct plain_host *host = &subject->host;
  struct array kept = array_create(answers->output.arena, sizeof(struct thread_answer));
  struct string_map places = string_map_create(answers->output.arena);
  session_skip_places(subject->session, &places);
  for (; !plain_host_interruption; host->thread = host->thread->next) {
    keep_answer(&kept, &places, ask(subject, asked->line.data), asked->is_json);
    if (asked->thread != ALL_THREADS || !host->thread || !host->thread->next)
      break;
  }
  session_skip_places(subject->session, NULL);
  for (size_t i = 0; i < kept.count; i++) {
    struct thread_answer *each = (struct thread_answer *)kept.items + i;
    each->answer.others = each->others.data;
    answers_add(answers, subject, each->answer);
  }
}

/* The shards of one model must be of one moment. */
static void run_on_each(struct answers *answers, struct subject *subjects) {
  const struct inspection *asked = answers->asked;
  bool is_together = !asked->is_core && inspection_runs(asked, &save_command);
  if (is_together)
    subjects_pause_together(subjects, asked->subject_count);
  for (struct subject *subject = subjects;
       subject < subjects + asked->subject_count && !plain_host_interruption; subject++) {
    bool is_open = subject_open(subject, true);
    answers_warn(answers, subject, subject->warning);
    if (is_open)
      run_on_threads(answers, subject);
    else
      answers_add(answers, subject,
                  (struct answer){.status = STATUS_FAILED, .text = subject->error.message});
    subject_close(subject);
    if (!is_together)
      answers_flush(answers);
  }
}

const char *tool_offers_for(const struct inspection *asked, struct arena *arena) {
  struct inspection first = *asked;
  first.subject_count = 1;
  first.thread = MAX(asked->thread, FIRST_THREAD);
  struct subject *subject = subjects_create(&first, arena);
  const char *offers = "";
  const char *text;
  /* A packed core would take too long for a Tab. */
  if (subject_open(subject, false) &&
      tl_complete(subject->session, asked->line.data, &text) == TL_OK)
    offers = arena_format(arena, "%s\n", text);
  subject_close(subject);
  return offers;
}

int tool_inspect(int count, char **arguments, struct arena *arena, struct error *error) {
  struct inspection asked;
  if (!inspection_parse(&asked, count, arguments, arena, error))
    return STATUS_USAGE;
  plain_host_catch_interruptions();
  struct answers answers = answers_create(&asked, arena);
  struct subject *subjects = subjects_create(&asked, arena);
  if (inspection_runs(&asked, &compare_command))
    job_compare(&answers, subjects);
  else if (inspection_runs(&asked, &report_command) && asked.subject_count > 1 &&
           asked.thread == FIRST_THREAD)
    job_report(&answers, subjects);
  else
    run_on_each(&answers, subjects);
  for (int i = 0; i < asked.subject_count; i++)
    subject_close(&subjects[i]);
  return answers_finish(&answers);
}
