/* A host whose memory is library files, laid out as a loader would but never run. It lets the
 * generator take a fingerprint with the very code that a debugger uses. */
#pragma once

#include "base/arena.h"
#include "tensorloupe.h"

/* Returns callbacks that show each of `paths` as a module. The list ends with null, and must last
 * as long as they are used. A file is opened for each read, so there is nothing to close; one that
 * is missing or not ELF just makes reads fail. */
struct tl_host library_host_callbacks(const char **paths);
