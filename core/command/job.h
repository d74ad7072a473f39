/* What the executable gives the commands that look at a whole job, and that no debugger has. */
#pragma once

#include "program/program.h"

/* One rank, or one file of reports. The texts are the executable's, and outlast the request. */
struct job_subject {
  const char *label;   /* printable */
  const char *command; /* what a command follows in a shell, to look at it; may be null */
  const char *failure; /* why it could not be had; if set, the rest is not */

  struct program *program; /* for `compare` */
  const char *report;      /* for `merge`: the JSON itself, or else */
  const char *path;        /* the file that has it, in which `-` is the standard input */

  int place; /* `merge` sets it to the number of its place, if each subject is one report; or -1 */
};

struct job_subjects {
  struct job_subject *items;
  size_t count;
};
