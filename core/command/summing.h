/* Adding up the memory of tensors, for `tensor list`. Each byte counts once, however many tensors
 * or storages have it. */
#pragma once

#include "result/result.h"
#include "search/census.h"

/* In the order of --group's choices. */
enum group_by { GROUP_BY_HOLDER, GROUP_BY_SHAPE, GROUP_BY_DTYPE, GROUP_BY_DEVICE };

/* Adds `count`, `total_bytes` and `devices`. It reorders `entries`. */
void summing_describe_totals(struct request *request, struct result *result,
                             const struct census_entry **entries, size_t count);

/* Adds `groups`, the largest first and at most `limit`, and `group_count`. A storage that several
 * groups share counts for the tensor with the best claim to it. */
void summing_describe_groups(struct result *result, const struct census *census,
                             const struct census_entry *const *entries, size_t count,
                             enum group_by by, size_t limit);
