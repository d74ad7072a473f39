/* An executable or a library that the program has mapped. program/modules.h lists them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct module {
  uint64_t base;                /* the address of its ELF header */
  const char *path;             /* where the file can be found on this machine, if at all */
  const char *mapped_path;      /* in a core, where the process had it */
  bool file_verified;           /* in a core, the file was seen to be the one that was mapped */
  struct dynamic_info *dynamic; /* program/symbols.c's, read on first use */
};

/* In order of address. */
struct modules {
  struct module **items;
  size_t count;
};
