/* Completing Python's names: variables, attributes, a module's members and a dict's keys. */
#pragma once

#include "base/text.h"
#include "expr/scope.h"

/* Adds a line to `offers` for each way in which the end of `typed` could go on. Each line is the
 * whole of `typed`, completed. It sets no error but an interrupt. */
void name_completion_offer(const struct scope *scope, const char *typed, struct text *offers);
