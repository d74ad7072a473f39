/* Where the selected thread is, in the terms of someone who trains a model: the operator, their own
 * line of Python, and the node of a backward pass. */
#pragma once

#include "adapters/operators.h"
#include "python/threads.h"
#include "result/result.h"
#include "search/names.h"

/* It lives in the request's arena. */
struct whereabouts {
  struct program *program;
  struct frames frames; /* with their names */
  struct current_call current;
  struct running_node node;
  const struct python_exception *exception; /* the one that concerns this thread; or null */
  struct python_frames
      python; /* that exception's traceback if it has ended, or else the thread's */
};

/* Fails only if the thread's frames cannot be read. `regions` is as frames_list takes it. */
bool whereabouts_read(struct program *program, const struct regions *regions,
                      struct whereabouts *whereabouts);

/* Returns the call as operators_find_call does, but a call that cannot be read counts as none. */
struct current_call whereabouts_find_call(struct program *program, const struct frames *frames);

/* Adds `python`, the innermost frame that is no library's, and `node`. Each may be null, and so may
 * `names`. */
void whereabouts_describe(struct result *record, const struct whereabouts *whereabouts,
                          struct names *names);
