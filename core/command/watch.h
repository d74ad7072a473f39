/* Following each thread's calls of operators from entry to return, to find the one that makes a NaN
 * or an infinity. Only a thread's outermost call is judged: what it calls in turn may pass through
 * values that it goes on to discard. */
#pragma once

#include "adapters/operators.h"
#include "diagnosis/judge.h"

/* It starts as zeros, and outlives requests. */
struct watch {
  struct begun_call *begun;    /* those that have not returned, the latest first */
  struct begun_call *returned; /* the last that has, unless it is the next */
  struct begun_call *caught;   /* the last that has made a NaN or an infinity */
  bool has_seen_origin;        /* of a NaN, so that one in an input is no news */
  bool has_said_unchecked;
};

/* Frees what it holds. */
void watch_clear(struct watch *watch);

/* One stop of a thread at one of the places of the breakpoint `trace`. */
struct watch_step {
  struct program *program;
  uint32_t trace;
  uint64_t thread;
  enum watched watched;
  int threads; /* to scan with */
};

/* Returns the call that has returned at this stop, and its verdict; or null if none has. The call
 * lasts until the next step. */
const struct call *watch_take_step(struct watch *watch, const struct watch_step *step,
                                   struct verdict *verdict);
