/* Finding the executable and the libraries that the program has mapped. The modules belong to the
 * program. Each function fails if there is no stopped process or core. */
#pragma once

#include "program/module.h"
#include "program/program.h"

/* The first of a list, or null. Other mapped files may be among them. */
struct module *modules_list(struct program *program);

/* The first module whose file name starts with `prefix`, or null. */
struct module *modules_find(struct program *program, const char *prefix);

/* The last module that starts at or before `address`, or null. It may end before it too. */
struct module *modules_before(struct program *program, uint64_t address);
