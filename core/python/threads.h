/* The interpreter's threads: their frames, and the exception that each is dealing with. Everything
 * lasts for the request. */
#pragma once

#include "python/frames.h"

enum { PYTHON_FRAME_LIMIT = 4096 };

/* The innermost comes first. */
struct python_frames {
  const struct python_frame *items;
  size_t count;
  bool is_cut; /* there are more than the limit, or the chain is broken */
};

enum python_exception_state {
  EXCEPTION_NONE,
  EXCEPTION_RAISED,   /* it is on its way out */
  EXCEPTION_HANDLED,  /* an `except`, a `finally` or an `__exit__` is running */
  EXCEPTION_UNCAUGHT, /* it has ended the script or a prompt's command: `sys.last_value` */
};

struct python_exception {
  enum python_exception_state state;
  uint64_t object;
  /* Those of its traceback, each at the line that the exception passed. */
  struct python_frames frames;
};

struct python_thread {
  struct python_frames frames;
  struct python_exception exception;
  uint64_t native_address; /* the innermost that it has on its native stack, or 0 */
};

struct python_threads {
  const struct python_thread *items; /* the oldest, which is the main thread, first */
  size_t count;
  const struct python_thread *selected; /* the debugger's; null if that one runs no Python */
  struct python_exception uncaught;
};

const struct python_threads *python_threads_of(struct python *python);

/* Returns the exception that the selected thread is dealing with, or else the one that has ended
 * the script, unless that is another thread's concern. Null if there is neither. */
const struct python_exception *python_threads_exception(const struct python_threads *threads);

/* Returns the frames of any exception's traceback. */
struct python_frames python_traceback_of(struct python *python, uint64_t exception);

/* Returns the one frame of a generator or a coroutine, or none if it has finished. */
struct python_frames python_frame_of_generator(struct python *python, uint64_t generator);
