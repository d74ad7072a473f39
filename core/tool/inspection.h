/* The arguments of `tensorloupe core` and `tensorloupe pid`. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { FIRST_THREAD = 0, ALL_THREADS = -1 };

struct inspection {
  bool is_core, is_json;
  const char **subjects; /* files or pids */
  int subject_count;
  const char *sysroot; /* may be empty */
  int thread;
  struct text line;
};

bool inspection_parse(struct inspection *inspection, int count, char **arguments,
                      struct arena *arena, struct error *error);
/* 0 unless it is a pid or a thread's id. */
int inspection_id(const char *text);
