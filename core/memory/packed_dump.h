/* Dumps as crash handlers and NVIDIA's driver keep them: compressed with zstd, lz4, gzip or xz. */
#pragma once

#include "base/request.h"

#include <archive.h>
#include <elf.h>

/* Opens `reader` on the dump that is inside the file at `path`. Returns libarchive's status. */
typedef int packed_opener(struct request *request, struct archive *reader, const char *path);

/* Returns a path at which the dump in the file at `path` can be read until the request ends. That
 * is `path` itself unless the file is a packed dump. Returns null, with the request's error, if it
 * is one and cannot be unpacked. `opener` is null unless the file has more in it than the dump. */
const char *packed_dump_unpack(struct request *request, const char *path, packed_opener *opener);

/* Returns how the file starts, once it is unpacked if need be. This is quick, where unpacking all
 * of it can take minutes. It is zeros where the file cannot be read, which sets no error. */
Elf64_Ehdr packed_dump_header(struct request *request, const char *path);
