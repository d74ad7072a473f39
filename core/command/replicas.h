/* What one rank brings to a comparison with others: its tensors, under names that do not depend on
 * where it was stopped, and how far it has come. */
#pragma once

#include "adapters/progress.h"
#include "adapters/shards.h"
#include "command/command.h"
#include "ranks/agreement.h"
#include "search/names.h"

/* It has no pointer into the census, so it can outlast that once its name has been copied. */
struct replica {
  const char *name;
  enum replica_kind kind;
  struct tensor_identity tensor;
  uint64_t python_object; /* 0 if it has none */
  bool belongs_to_part;   /* it is the gradient or the state of a shard */
};

/* Returns, in the request's arena, the parameters and buffers; or with a pattern (naming.h), every
 * tensor whose name that matches. The census must have its names. */
struct array replicas_list(const struct census *census, const char *pattern);

/* Fills in all of the holding that needs no values. Returns the dense tensor that has them, or null
 * if they cannot be read or need not be. It is all in the request's arena. */
const struct tensor *replicas_read(struct program *program, const struct replica *replica,
                                   struct holding *holding);

/* Returns the program's counters, as adapters/progress.h gives them, and each optimizer's. */
struct array replicas_list_counters(const struct census *census);
