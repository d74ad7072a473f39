/* The memory of a program that cannot be read just now, because it is running or its core cannot be
 * opened. Every use of it fails with the reason. */
#pragma once

#include "memory/space.h"

/* `reason` is a whole sentence, and is copied into `arena` along with the space. */
struct space *closed_space_create(struct arena *arena, const char *reason);

/* The same for a program that has not started, whose global variables can still be read through
 * `reader`. Only the other uses fail with the reason. */
struct space *closed_space_create_readable(struct arena *arena, const char *reason,
                                           struct space *reader);
