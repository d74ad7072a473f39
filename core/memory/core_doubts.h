/* Zeros in a core that may never have been the program's.
 *
 * A page of a mapped file cannot be read once the file has been cut short before it, or if the disk
 * fails. For such a page the kernel leaves a hole in the core, which reads as zeros, and which a
 * copy may fill. gcore also gives up on the rest of the mapping, from the start of the megabyte
 * that has the page. So two things are suspect in a file's mapping: a hole, and zeros that run to
 * its end. They are believed only if the file shows that the pages could be read. */
#pragma once

#include "base/request.h"
#include "memory/core_file.h"
#include "memory/regions.h"

struct core_doubts;

/* `core` and `sysroot` must outlive the result, which is allocated in `arena`. */
struct core_doubts *core_doubts_create(struct arena *arena, const struct core_file *core,
                                       const char *sysroot);

/* Returns why the bytes in `range` may not be the program's, in the request's arena, or null. */
const char *core_doubts_find(struct core_doubts *doubts, struct request *request,
                             struct address_range range);
