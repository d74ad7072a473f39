/* Finding the files that come with the executable, wherever it has been installed or moved. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Returns the absolute path, in `arena`, of what is called `name` in a checkout, such as
 * `plugin/tensorloupe_gdb.py`. Returns null, with `error` set, if it is missing. */
const char *own_files_find(struct arena *arena, const char *name, struct error *error);
