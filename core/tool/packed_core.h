/* Cores as crash handlers keep them: compressed with zstd, lz4, gzip or xz, or inside an apport
 * report. */
#pragma once

#include "base/request.h"

/* Returns a path at which the core in the file at `path` can be read until the request ends. That
 * is `path` itself unless the file is a packed core. Returns null, with the request's error, if it
 * is one and cannot be unpacked. */
const char *packed_core_unpack(struct request *request, const char *path);
