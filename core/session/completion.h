/* Tab completion, from the tables of commands and options. */
#pragma once

#include "base/request.h"

/* Returns the words, one to a line, that could complete the last word of `line`. It never fails. */
const char *completion_offer(struct request *request, const char *line);
