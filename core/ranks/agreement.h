/* Which ranks have the same values under each name. It is given what each rank holds, one tensor
 * at a time, and keeps only what is new. */
#pragma once

#include "base/text.h"
#include "ranks/roll.h"
#include "ranks/tally.h"

enum replica_kind { REPLICA_PARAMETER, REPLICA_BUFFER, REPLICA_OTHER, REPLICA_KIND_COUNT };

/* Returns `parameter`, `buffer` or `tensor`. */
const char *replica_kind_name(enum replica_kind kind);

/* A few figures of one rank's tensor, from which a difference can be bounded. */
struct figures {
  bool are_known;
  int64_t nan, inf, negative_inf;
  bool has_finite;
  double min, max, mean; /* of the finite values */
};

/* The largest distance between any two ranks' elements, where the values were at hand. */
struct distance {
  bool is_known;
  struct typed_number largest;
  int rank;
  const int64_t *index;
};

/* One rank's tensor. The texts are printable. Nothing in it need outlast agreement_add. */
struct holding {
  const char *name;
  enum replica_kind kind;
  const char *why_unread; /* if set, the rest is not needed */
  bool is_part;           /* as in adapters/shards.h */
  const char *piece;
  const char *type;   /* `float32[2, 3]` */
  const char *digest; /* the same on the ranks that have the same bits */
  struct figures figures;
  struct distance distance; /* among all that have this piece, if they have one type */
};

struct agreement {
  struct arena *arena;
  struct tally names;
  struct array takers; /* the positions of those that take part */
  struct text key;     /* room to work in */
};

struct agreement agreement_create(struct arena *arena);

/* Says that this member takes part, so that a name which it lacks is missing. Members must come in
 * the order of their positions, here and for each name. */
void agreement_enter(struct agreement *agreement, int64_t position);
void agreement_add(struct agreement *agreement, int64_t position, const struct holding *holding);

/* Adds `compared`, `sharded`, `missing`, `missing_from`, `only_on`, `unread` and `differing`. */
void agreement_describe(const struct agreement *agreement, const struct roll *roll,
                        struct result *result);
