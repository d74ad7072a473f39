/* CPython as something that has layout tables: finding it, and telling its builds apart. */
#pragma once

#include "layout/framework.h"

enum { OLDEST_PYTHON_MINOR = 10, NEWEST_PYTHON_MINOR = 15 };

extern const struct framework python_framework;

/* Whether the file is named as an interpreter or its library would be. */
bool python_is_likely_file(const char *path);
