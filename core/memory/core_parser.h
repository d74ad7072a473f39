/* The parsers of each format of dump, which memory/core_open.c chooses between. */
#pragma once

#include "memory/core_file.h"

struct core_opening {
  struct core_file *core; /* has its descriptor and size, and receives the rest */
  struct arena *arena;
  const char *name; /* of the file, made printable */
  struct error *error;
  int wanted_pid;
  bool names_wanted_pid; /* as its process or as one of its threads */
};

/* Each returns false, with an error, if the file is damaged or is for another machine. Segments and
 * mappings may be left in any order. */
bool core_parse_elf(struct core_opening *opening);      /* core_elf.c */
bool core_parse_minidump(struct core_opening *opening); /* core_minidump.c */

/* Sets an error that starts with the file's name. Returns false. */
static inline bool core_refuse(const struct core_opening *opening, const char *what_is_wrong) {
  return error_set(opening->error, ERROR_REFUSED, "%s %s", opening->name, what_is_wrong);
}
