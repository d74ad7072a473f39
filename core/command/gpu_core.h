/* Naming the GPU dump that goes with the program. */
#pragma once

#include "command/command.h"

/* Opens the dump at `path` for this and later requests; with null, stops using any. Fails, and
 * keeps the earlier one, if the file is no such dump or is evidently another process's. */
bool gpu_core_choose(struct invocation *invocation, const char *path);
