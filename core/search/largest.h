/* The order in which tensors are listed, and finding the first few of very many. */
#pragma once

#include "search/census.h"

/* The larger storage comes first. Returns 0 for two tensors that share one. */
int largest_compare_storages(const struct census_entry *left, const struct census_entry *right);

/* Rearranges `entries` so that the first `wanted` are those that a listing starts with, in order.
 * Tensors that share a storage stay together, with the views last. */
void largest_sort(const struct census_entry **entries, size_t count, size_t wanted);
