/* The arguments of `tensorloupe core` and `tensorloupe pid`. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { FIRST_THREAD = 0, ALL_THREADS = -1 };

struct inspection {
  bool is_core;          /* the subjects are core files, not pids */
  bool is_json;          /* the command has --json */
  bool is_by_default;    /* no command was given, so it is `report` */
  const char **subjects; /* files or pids */
  int subject_count;
  const char **gpu_dumps; /* for each subject in turn */
  int gpu_dump_count;
  const char *sysroot; /* may be empty */
  int thread;          /* a thread's id, FIRST_THREAD or ALL_THREADS */
  struct text line;    /* the command to run on each subject, without the word `tensor` */
};

/* Fills `inspection` from `count` arguments, which start with `core` or `pid` and are followed by
 * null. The result points into them and into `arena`. Returns false, with `error` set, if they are
 * wrong. The command's own arguments are not checked. */
bool inspection_parse(struct inspection *inspection, int count, char **arguments,
                      struct arena *arena, struct error *error);

/* Whether the line is of that command. */
struct command;
bool inspection_runs(const struct inspection *inspection, const struct command *command);

/* Returns the pid or thread id that `text` spells in decimal, or 0 if it spells none. */
int inspection_id(const char *text);
