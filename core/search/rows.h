/* What `list`, `stack` and `whose` all say of a search, and of each tensor that it has found. */
#pragma once

#include "result/result.h"
#include "search/owners.h"

/* Adds the tensor's address, name, holder, dtype, shape, device, storage, roles, problem and notes
 * to `row`, with its descriptor as the detail `tensor`. Returns that descriptor. */
struct tensor *rows_describe_entry(struct result *row, const struct census *census,
                                   const struct census_entry *entry);

/* Adds `complete` and `why_incomplete`, which say whether tensors may have been missed, and
 * `why_unnamed`, which says the same of names. */
void rows_describe_gaps(struct result *record, const struct census *census);

/* Adds `tensors`, `nearest` and `count`, with at most `limit` rows. `census` may be null if there
 * are no owners. */
void rows_describe_owners(struct result *record, const struct census *census,
                          const struct owners *owners, size_t limit);

/* Returns an EXPR for the tensor of a row that rows_describe_entry has filled: its name, or else
 * its address. */
const char *rows_expression_of(const struct result *row);
