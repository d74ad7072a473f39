/* EXPR. Members, subscripts and integer arithmetic are done here, because a debugger would call
 * the program's operator[] or map memory into it. Only names and casts go to the debugger. */
#pragma once

#include "command/operand.h"

bool expression_resolve(struct target *target, const char *text, struct operand *operand);
bool expression_item(struct target *target, const char *text, struct item *item);
bool expression_integer(struct target *target, const char *text, int64_t *integer);
