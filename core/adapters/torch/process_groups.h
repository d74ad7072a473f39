/* What torch.distributed keeps about this process, and about the collectives that it has begun.
 * Nothing here sets an error for memory that is missing or makes no sense. */
#pragma once

#include "base/array.h"
#include "python/python.h"

/* Gives this process's rank in the default group, and that group's size. Returns false if there is
 * no such group. */
bool torch_read_rank(struct python *python, int *rank, int *world_size);

/* Returns the ranks in the Python object of a group, as an array of int64_t in the request's arena.
 * It is empty if they are not known. */
struct array torch_list_members(struct python *python, uint64_t group);

/* A collective that one of gloo's threads is working on. */
struct torch_work {
  const char *name; /* as Python spells it: `all_reduce` */
  uint64_t tensor;  /* the TensorImpl of its first output, or 0 */
  uint64_t group;   /* the Python object */
};

/* Returns those of all the groups, in the request's arena. */
struct array torch_list_works(struct python *python);
