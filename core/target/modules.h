/* The executable and libraries that the target has mapped. */
#pragma once

#include "target/target.h"

struct core_mapping;

struct module {
  struct module *next;
  uint64_t base;
  const char *path;             /* where the file can be found here, if at all */
  const char *mapped_path;      /* in a core, where the process had it */
  bool file_verified;           /* in a core, the file was seen to be the one that was mapped */
  struct dynamic_info *dynamic; /* read on first use */
};

struct module *modules_list(struct target *target);

/* The first module whose file name starts with `prefix`, or null. */
struct module *modules_find(struct target *target, const char *prefix);

/* The last module that starts at or before `address`, or null. */
struct module *modules_before(struct target *target, uint64_t address);

/* The file to read a core's mapping of a library from. Null if the mapping is of something else;
 * null and an error if the file has changed since. */
const char *modules_file_of(struct target *target, const struct core_mapping *mapping);
/* Where a file that a core names is on this machine. */
const char *modules_under_sysroot(struct target *target, struct arena *arena, const char *path);
