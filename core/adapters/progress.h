/* How far a training has come. Nothing here sets an error for memory that is missing or makes no
 * sense. */
#pragma once

#include "base/array.h"
#include "python/python.h"

/* If some thread is inside an optimizer's step, or an exception has ended one, returns a note that
 * says so, in the request's arena. Otherwise returns null. */
const char *progress_why_half_updated(struct python *python);

struct counter {
  const char *name; /* printable */
  int64_t value;
};

/* Returns the user's integer variables that have names such as `step` and `epoch`, and the same
 * attributes of a running method's `self`. Of two with one name, the outermost counts. */
struct array progress_list_counters(struct python *python);

/* Gives the most steps that an optimizer has recorded for a parameter. Returns false if it keeps no
 * count, as plain SGD does not. */
bool progress_count_steps(struct python *python, uint64_t optimizer, int64_t *steps);
