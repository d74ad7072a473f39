/* A file as a space. An address is an offset into it. */
#pragma once

#include "memory/space.h"

/* The file stays open, and the space valid, until the request ends. `size` receives its length,
 * which is 0 for anything but a regular file. Null, with an error, if it cannot be opened. */
struct space *file_space_open(struct request *request, const char *path, uint64_t *size);
