/* A module's full table of symbols (.symtab), which names its private functions too. The loader
 * does not map it, so it comes from the file, and only if that is the one that was loaded. */
#pragma once

#include "program/symbols.h"

/* Returns the functions that it names, in the request's arena. There are none if the module is
 * stripped, or its file is missing or has changed. Sets no error but an interrupt. */
struct symbol *symbol_table_functions(struct program *program, const struct module *module,
                                      size_t *count);
