/* A module's exported symbols, read from its image in the target. The file of that name may be
 * on another machine, in a container, or replaced since the program started. */
#pragma once

#include "target/modules.h"

struct symbol {
  const char *name;
  uint64_t address, size;
  bool is_strong_function;
};

struct address_range {
  uint64_t start, end;
};

/* False if the module does not define it, which is no error. */
bool symbols_find(struct target *target, struct module *module, const char *name,
                  struct symbol *symbol);

/* Every symbol that the module defines, in the request's arena. */
struct symbol *symbols_list(struct target *target, struct module *module, size_t *count);

/* The module's variables that start out as zeros. Its end is the module's. */
struct address_range symbols_zeroed_data(struct target *target, struct module *module);

/* The address of the dynamic loader's `struct r_debug` if the module is the executable; else 0. */
uint64_t symbols_loader_state(struct target *target, struct module *module);

struct code_info {
  struct address_range range;
  uint64_t unwind_index; /* its .eh_frame_hdr, or 0 */
};

struct code_info symbols_code(struct target *target, struct module *module);
