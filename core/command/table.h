/* The table of commands, which both debuggers' `tensor`, its help and its completion come from. */
#pragma once

#include "command/command.h"

/* In the order that help lists them. It ends with null. */
extern const struct command *const COMMANDS[];

/* Likewise, those that only the executable has. Their names cannot be shortened. */
extern const struct command *const JOB_COMMANDS[];

/* Returns the command with this name, or the only one whose name starts so. Otherwise returns null,
 * with an error. */
const struct command *table_find(struct request *request, const char *name);

/* Runs what follows the word `tensor`, and returns the answer. If the request has an error
 * afterwards, the answer means nothing. */
const char *table_run(struct invocation *invocation, const char *line);
