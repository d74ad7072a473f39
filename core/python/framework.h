/* CPython as something that has layout tables: finding it, and telling its builds apart. */
#pragma once

#include "layout/framework.h"

enum { OLDEST_PYTHON_MINOR = 10, NEWEST_PYTHON_MINOR = 15 };

extern const struct framework python_framework;

/* Returns the executable or library that has the interpreter in it, or null if none has. It sets
 * the request's error if one that is named like Python cannot be read. */
struct module *python_find_library(struct program *program);
