/* Tab completion, from the tables of commands and options. */
#pragma once

#include "expr/scope.h"

/* Returns the words, one to a line, that could complete the last word of `line`. It never fails. */
const char *completion_offer(const struct scope *scope, const char *line);
