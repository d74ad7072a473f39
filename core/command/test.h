/* TEST, as `find` and `--stop-if` take it: `nan`, `inf`, `nonfinite`, or `>= 1000`. */
#pragma once

#include "analysis/find.h"

/* Where the test starts in `EXPR TEST`, or null if there is none. */
const char *test_locate(const char *text);

/* The bound may be one of the program's variables. */
bool test_parse(struct target *target, const char *text, struct test *test);
