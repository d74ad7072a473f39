/* Which process of a distributed job a program is. Nothing here sets an error for memory that is
 * missing or makes no sense. */
#pragma once

#include "python/python.h"

enum rank_role {
  ROLE_NONE, /* it is not seen to belong to such a job */
  ROLE_RANK,
  ROLE_LOADER,   /* a worker of a DataLoader, which has a stale copy of its rank's memory */
  ROLE_LAUNCHER, /* torchrun itself */
};

struct rank {
  enum rank_role role;
  bool has_number; /* a loader has its rank's, if anything */
  int number, world_size;
  const char *source; /* of the number: `process group`, or a variable of the environment */
};

/* `python` may be null. */
struct rank rank_of(struct python *python);

/* Returns `rank`, `loader` or `launcher`; null for ROLE_NONE. */
const char *rank_role_name(enum rank_role role);
