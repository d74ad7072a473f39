/* Reading a census's entries: whether each candidate is a live tensor, and what is kept of it.
 * The only error is an interrupt. */
#pragma once

#include "base/attempt.h"
#include "search/census.h"
#include "search/sweep.h"

/* Given an entry's address and family, fills in the rest, and returns whether that is a live
 * tensor. */
bool entries_read_one(struct census *census, struct census_entry *entry);

/* Fills the start of `entries`, which are zeros and as many as the candidates, with those that are
 * live. Returns how many. `threads` is the most to use, or 0 for one on each processor. */
size_t entries_read_all(struct census *census, uint8_t family, struct candidates candidates,
                        int threads, struct census_entry *entries);

/* Ends an attempt to read a part of a candidate, and returns whether the tensor may still be live.
 * It may if the part was read, or if it is only missing, which makes the census incomplete. */
bool entries_end_reading(struct census *census, struct attempt attempt);
