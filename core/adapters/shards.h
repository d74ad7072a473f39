/* Tensors of which each rank has only a part. Nothing here sets an error for memory that is missing
 * or makes no sense. */
#pragma once

#include "python/python.h"
#include "tensor/tensor.h"

/* What this rank has of a Python tensor. Everything is in the request's arena. */
struct shard {
  struct tensor *local; /* its values, which for most tensors is the tensor itself; null if none */
  bool is_part;         /* other ranks are meant to have other values */
  /* The same text on exactly the ranks that have the same part, such as `[*, 1]`. It is null unless
   * this is a part and that is known. */
  const char *piece;
  const char *why_hollow; /* the values are kept somewhere else; null if they are here */

  /* These are set only for a DTensor. */
  const struct tensor *whole; /* for its shape */
  const char *placements;
  int mesh_rank; /* how many of `coordinate` there are; 0 if they are not known */
  const int64_t *coordinate;
};

struct shard shards_read(struct python *python, uint64_t python_tensor);

/* Returns the dense tensor that has the local values, and adds any doubts about them to the
 * request's notes. If there is none, it returns null, and `why` receives the reason. */
const struct tensor *shards_dense(struct request *request, const struct shard *shard,
                                  const char **why);
