/* Finding where in a chunk the elements are whose keys are in a set. Counting them is much quicker,
 * so that comes first, and only positions that could still matter are looked at. */
#pragma once

#include "analysis/keys.h"
#include "analysis/scan.h"

/* Receives an element's number in the chunk, and its position. Returns the new limit. */
typedef int64_t hit_receiver(void *context, size_t element, int64_t position);

/* Gives `receive` each such element of the chunk's first input whose position is below the limit,
 * in the order in which they are stored. Returns the last limit. */
int64_t hits_each(const struct chunk *chunk, const struct key_space *keys,
                  const struct key_set *set, int64_t limit, hit_receiver *receive, void *context);

/* Returns the least position of such an element, or `limit` if none is below that. */
int64_t hits_first(const struct chunk *chunk, const struct key_space *keys,
                   const struct key_set *set, int64_t limit);
