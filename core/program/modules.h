/* Finding the executable and the libraries that the program has mapped. The modules belong to the
 * program. Each function fails if there is no stopped process or core. */
#pragma once

#include "program/module.h"
#include "program/program.h"

/* Other mapped files may be among them. */
struct modules modules_list(struct program *program);

/* The module whose file name starts with `prefix`, or null. A program may also map a library as
 * plain data, so one that was really loaded goes before the others. */
struct module *modules_find(struct program *program, const char *prefix);

/* The last module that starts at or before `address`, or null. It may end before it too. */
struct module *modules_before(struct program *program, uint64_t address);

/* Whether the file is part of the runtime of C, C++ or OpenMP, going by its name. */
bool modules_is_runtime(const char *path);

/* The path of the module that declares the debugger's variable or enumerator `name`, in the
 * request's arena. Null, with no error, if it is the selected frame's own or nothing is known. */
const char *modules_path_declaring(struct program *program, const char *name);
