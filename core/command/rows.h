/* What `list`, `stack` and `whose` say of each tensor that they have found. */
#pragma once

#include "adapters/torch/census.h"
#include "command/command.h"

json_object *row_report(const struct census_entry *entry, const struct tensor *tensor);
/* `0x5581d0  float32[2, 3] cpu`, and its roles. */
void row_add(struct text *text, const struct census_entry *entry, const struct tensor *tensor);
void row_add_roles(struct text *text, const struct census_entry *entry);

/* Each says whether tensors may have been missed, and why. */
void rows_report_gaps(json_object *report, const struct census *census);
void rows_add_gaps(struct text *text, const struct census *census);
