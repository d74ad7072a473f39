/* What a thread of a distributed job has begun with the other ranks, or is fetching data for.
 * Nothing here sets an error for memory that is missing or makes no sense. */
#pragma once

#include "adapters/objects.h"
#include "base/array.h"
#include "program/frames.h"
#include "python/threads.h"

/* It is in the request's arena. */
struct collective {
  const char *name; /* printable, and as Python spells it: `all_reduce`; null if there is none */
  struct tensor_identity tensor; /* that it was given; of a list, the first */
  struct array members;          /* the ranks of its group, as int64_t; empty if not known */
  size_t others;                 /* how many more are known to be unfinished */
  bool is_awaited;               /* the thread is inside it, or waits for it */
};

/* Returns the call of torch.distributed that Python's frames are inside. Otherwise it returns one
 * that gloo has not finished, such as that of DistributedDataParallel during backward. */
struct collective collectives_find(struct python *python, struct python_frames python_frames,
                                   const struct frames *frames);

/* Whether the frames are fetching a batch from a DataLoader. */
bool collectives_is_in_loader(struct python_frames frames);
