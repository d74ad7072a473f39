/* The work of `tensor kernel`, which `tensor report` shares. */
#pragma once

#include "command/command.h"
#include "search/census.h"

/* Fills in the invocation's result. If `census` is null, one is taken when it is needed. */
bool kernel_describe(struct invocation *invocation, const struct census *census);
