#include "tool/answers.h"

#include "base/json_writer.h"
#include "tool/tool.h"

#include <stdio.h>

static bool are_several(const struct inspection *asked) {
  return asked->subject_count > 1 || asked->thread == ALL_THREADS;
}

struct answers answers_create(const struct inspection *asked, struct arena *arena) {
  return (struct answers){
      .asked = asked, .output = text_create(arena), .warnings = text_create(arena)};
}

void answers_warn(struct answers *answers, const struct subject *subject, const char *message) {
  bool is_named = subject && answers->asked->subject_count > 1;
  if (message)
    text_format(&answers->warnings, "tensorloupe: %s%s%s\n",
                is_named ? string_printable(answers->output.arena, subject->name) : "",
                is_named ? ": " : "", message);
}

static void write_optional(struct json_writer *writer, const char *key, int number, bool is_known) {
  json_write_key(writer, key);
  if (is_known)
    json_write_integer(writer, number);
  else
    json_write_verbatim(writer, "null");
}

static void add_as_json(struct answers *answers, const struct subject *subject,
                        struct answer answer) {
  struct text *output = &answers->output;
  bool has_failed = answer.status == STATUS_FAILED;
  text_add(output, answers->count ? ",\n" : "[");
  struct json_writer writer = {.text = output};
  json_open_object(&writer);
  json_write_key(&writer, answers->asked->is_core ? "core" : "pid");
  if (answers->asked->is_core)
    json_write_string(&writer, subject->label);
  else
    json_write_integer(&writer, inspection_id(subject->name));
  write_optional(&writer, "thread", answer.thread, answer.thread != 0);
  if (answer.has_group)
    write_optional(&writer, "group", answer.group, answer.group >= 0);
  json_write_key(&writer, "status");
  json_write_integer(&writer, answer.status);
  json_write_key(&writer, "error");
  json_write_string(&writer, has_failed ? answer.text : NULL);
  json_write_key(&writer, "result");
  json_write_verbatim(&writer, has_failed ? "null" : answer.text);
  json_close_object(&writer);
}

static void add_with_heading(struct answers *answers, const struct subject *subject,
                             struct answer answer) {
  struct text *output = &answers->output;
  text_format(output, "%s==> %s", answers->count ? "\n" : "",
              string_printable(output->arena, subject->name));
  if (answer.thread && answers->asked->thread == ALL_THREADS)
    text_format(output, ", thread %d", answer.thread);
  if (answer.others && *answer.others)
    text_format(output, ", and in the same place %s", answer.others);
  text_format(output, " <==\n%s%s\n", answer.status == STATUS_FAILED ? "error: " : "", answer.text);
}

void answers_add(struct answers *answers, const struct subject *subject, struct answer answer) {
  if (answer.status == STATUS_FAILED)
    answers_warn(answers, subject, answer.text);
  if (are_several(answers->asked) && answers->asked->is_json)
    add_as_json(answers, subject, answer);
  else if (are_several(answers->asked))
    add_with_heading(answers, subject, answer);
  else if (answer.status != STATUS_FAILED && *answer.text)
    text_format(&answers->output, "%s\n", answer.text);
  answers->count++;
  answers_count(answers, answer.status);
}

void answers_count(struct answers *answers, int status) {
  if (status != STATUS_OK && answers->status != STATUS_FAILED)
    answers->status = status;
}

void answers_flush(struct answers *answers) {
  fputs(answers->warnings.data, stderr);
  text_cut(&answers->warnings, 0);
  fputs(answers->output.data, stdout);
  fflush(stdout);
  text_cut(&answers->output, 0);
}

int answers_finish(struct answers *answers) {
  if (answers->asked->is_json && are_several(answers->asked) && answers->count > 0)
    text_add(&answers->output, "]\n");
  answers_flush(answers);
  return plain_host_interruption ? STATUS_SIGNALLED + plain_host_interruption : answers->status;
}

int answers_status_of(const struct tl_session *session, enum tl_status status) {
  if (status != TL_OK)
    return STATUS_FAILED;
  return tl_was_partial(session) ? STATUS_PARTIAL : STATUS_OK;
}
