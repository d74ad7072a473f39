/* Whether a file will fit, so that a hopeless write neither fills the disk nor raises SIGXFSZ. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Returns why the open, new file could not grow to `size` bytes, in `arena`; or null if nothing is
 * seen to be in the way. No space is set aside. */
const char *disk_why_no_room(struct arena *arena, int file, uint64_t size);

/* The same, but it looks only at this process's limit on the size of a file, which is quick. */
const char *disk_why_over_limit(struct arena *arena, uint64_t size);
