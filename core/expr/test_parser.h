/* TEST, as `find` and `--stop-if` take it: `nan`, `inf`, `nonfinite`, or a comparison with an
 * expression, such as `>= table.size(0)`. */
#pragma once

#include "expr/evaluate.h"
#include "tensor/element_test.h"

/* Fails unless `text` starts as a test does. It evaluates nothing, since a bound's variables may
 * not exist yet. */
bool test_check_start(struct request *request, const char *text);

/* Parses all of `text`, and evaluates the bound. */
bool test_parse(const struct scope *scope, const char *text, struct element_test *test);
