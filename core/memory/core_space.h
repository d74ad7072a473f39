/* The memory that a core file holds. A byte counts only if it was dumped and is still in the file.
 * For any other, the error says which of the ways it went missing. */
#pragma once

#include "memory/core_file.h"
#include "memory/space.h"

/* A core leaves out its libraries' code and constants, so READ_CONSTANT needs their files. */
struct library_finder {
  /* The path of the file that was mapped there, if it is a library. Null if it is something else.
   * Null, with an error, if the library is missing or has changed since. */
  const char *(*find)(void *context, const struct core_mapping *mapping);
  void *context;
};

/* `core` and `sysroot` must outlive the space, which is allocated in `arena`. `sysroot` is the
 * folder that has the files that the core names, or is empty. */
struct space *core_space_create(struct arena *arena, const struct core_file *core,
                                const char *sysroot, struct library_finder libraries);
