/* The kernel leaves the list of mapped files out of a core when it would pass 4 MiB, as it does for
 * a data set of many shards. The dynamic loader's own list of libraries is still in the core. */
#pragma once

#include "memory/core_file.h"

/* Fills in `mappings`, in `arena` and in no order, for the executable and each library whose first
 * page was dumped. `segments` must be in order. What cannot be found is left out, with no error. */
void core_loader_find_libraries(struct core_file *core, struct arena *arena);
