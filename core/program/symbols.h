/* A module's exported symbols, which stripping leaves. They are read from its image in the program,
 * because the file of that name may be on another machine, in a container, or replaced since.
 *
 * Each function sets an error if the image cannot be read, or is for another architecture. A module
 * that is no ELF file simply has no symbols. */
#pragma once

#include "program/module.h"
#include "program/program.h"

struct symbol {
  const char *name;
  uint64_t address, size;
  bool is_strong_function; /* not inline or a template's, so every build of a release has it */
};

/* Returns whether the module defines `name`. If it does not, that is no error. */
bool symbols_find(struct program *program, struct module *module, const char *name,
                  struct symbol *symbol);

/* The first `limit` bytes of the function called `name`, in the request's arena. Its address and
 * size are 0 if the module does not define it. */
struct machine_code symbols_function_code(struct program *program, struct module *module,
                                          const char *name, size_t limit);

/* Every symbol that the module defines, in the request's arena. */
struct symbol *symbols_list(struct program *program, struct module *module, size_t *count);

/* The module's variables that start out as zeros. Its end is the module's. */
struct address_range symbols_zeroed_data(struct program *program, struct module *module);

/* The address of the dynamic loader's `struct r_debug` if the module is the executable; else 0. */
uint64_t symbols_loader_state(struct program *program, struct module *module);

/* Whether the loader is seen to have worked on a module. It has not on a library that was only
 * mapped as data. Each is better evidence than the one before. */
enum loading { LOADING_UNREADABLE, LOADING_NOT_SEEN, LOADING_SEEN };

/* Sets no error. */
enum loading symbols_loading(struct program *program, struct module *module);

struct code_info {
  struct address_range range;
  uint64_t unwind_index; /* the address of its .eh_frame_hdr, or 0 */
};

/* Where the module's code is. This is known from its headers, so it is given even if the rest of
 * the image cannot be read. */
struct code_info symbols_code(struct program *program, struct module *module);

/* Returns where the dynamic section is of the image that starts at `base`, or 0 if none does. Sets
 * no error but an interrupt. */
uint64_t symbols_dynamic_section_of(struct program *program, uint64_t base);
