/* Whether one call of an operator has made a NaN or an infinity from inputs that had none. An input
 * that the call may change has to be looked at before it. The others are looked at afterwards, and
 * only if an output turns out bad. Neither function sets an error, except for an interrupt. */
#pragma once

#include "adapters/calls.h"
#include "diagnosis/nonfinite.h"

enum watched { WATCH_NAN = 1, WATCH_INF = 2, WATCH_NONFINITE = WATCH_NAN | WATCH_INF };

/* What some of a call's inputs held. It starts as zeros, and points to nothing. */
struct taint {
  bool has_nan, has_inf;
  bool has_lowest;    /* the lowest finite value of a dtype, which masks use for -inf */
  bool is_on_purpose; /* a NaN was given as a plain number */
  bool has_unchecked; /* an input could not be read */
};

struct taint judge_before(struct program *program, const struct call *call, int threads);

enum verdict_kind {
  VERDICT_CLEAN,
  VERDICT_UNCHECKED, /* an output could not be read, and the others are clean */
  VERDICT_PASSED_ON, /* an output is bad, but so was an input */
  VERDICT_MADE,
};

/* It lives in the request's arena. */
struct verdict {
  enum verdict_kind kind;
  struct operand_of_call output; /* the first that is bad or unchecked */
  struct nonfinite_count count;  /* in it */
  enum watched made;             /* the one sort that is new, for VERDICT_MADE */
  struct taint inputs;           /* of all of them, if an output is bad */
};

struct verdict judge_after(struct program *program, const struct call *call,
                           const struct given *result, struct taint before, enum watched watched,
                           int threads);
