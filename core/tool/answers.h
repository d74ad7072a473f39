/* What the executable will print about its subjects, and its exit status. Everything is held back
 * until it is flushed, so that a slow reader cannot keep a process stopped. */
#pragma once

#include "tool/subject.h"

struct answers {
  const struct inspection *asked;
  struct text output, warnings;
  int count, status;
};

struct answer {
  int thread; /* 0 if it is about none */
  int status;
  const char *text;   /* the error, if the status is STATUS_FAILED */
  const char *others; /* the threads that are in the same place; may be null */
  bool has_group;     /* the ranks were grouped by where they are */
  int group;          /* the number of this one's, or -1 */
};

struct answers answers_create(const struct inspection *asked, struct arena *arena);

/* Adds a line for the standard error, which may be null. */
void answers_warn(struct answers *answers, const struct subject *subject, const char *message);

/* Adds one subject's answer, with a heading if there are several. */
void answers_add(struct answers *answers, const struct subject *subject, struct answer answer);

/* Counts an exit status, of which the worst is kept. */
void answers_count(struct answers *answers, int status);

void answers_flush(struct answers *answers);

/* Flushes for the last time, and returns the exit status. */
int answers_finish(struct answers *answers);

/* Returns the status for what a session's request has returned. */
int answers_status_of(const struct tl_session *session, enum tl_status status);
