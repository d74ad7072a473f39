/* Where a tensor's NaNs or infinities came from, as a result, for `why` and `report`. */
#pragma once

#include "command/command.h"
#include "search/names.h"

/* Adds `verdict`, `summary`, `remarks`, `culprit`, `nodes`, `last_finite` and the tensor's own
 * counts. `label` is what the text calls the tensor. `names` may be null. */
bool explanation_describe(struct invocation *invocation, struct result *record,
                          const struct tensor *tensor, const char *label, struct names *names);
