/* A host whose memory is library files, laid out as a loader would but never run. It lets the
 * generator take a fingerprint with the very code that a debugger uses. */
#pragma once

#include "base/arena.h"
#include "tensorloupe.h"

/* `paths` ends with null. The files are opened for each read. */
struct tl_host library_host_callbacks(const char **paths);
