/* Where the ranks of a job are: which are in the same place, and what follows from that. */
#pragma once

#include "base/text.h"
#include "ranks/roll.h"
#include "ranks/tally.h"

enum { CALLER_LIMIT = 32 };

/* Where one rank is. The texts are printable, and each may be null. Nothing in it need outlast
 * places_add. */
struct place {
  const char *ending;     /* what has killed it or been raised: `stopped by SIGSEGV` */
  const char *collective; /* that it has begun, and that has not finished */
  const char *tensor;     /* of that: `float32[777]` */
  const char *group;      /* the ranks that it is among, unless that is all of them */
  bool is_waiting;        /* for that */
  bool is_in_loader;
  const char *function; /* the native one that it is in, which counts only if it runs no Python */
  const char *lines[CALLER_LIMIT]; /* the user's, from the innermost: `train.py:38` */
  int line_count;
};

struct places {
  struct arena *arena;
  struct tally places;
  struct tally groups; /* of ranks; each one's details are a tally by what is waited for */
  struct text key;     /* room to work in */
};

struct places places_create(struct arena *arena);
void places_add(struct places *places, int64_t position, const struct place *place);

/* Adds `places`, with the odd ones first, and appends what follows from them to `inferred`. */
void places_describe(struct places *places, const struct roll *roll, struct result *result,
                     struct result *inferred);
