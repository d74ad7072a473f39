/* Which pages a process has written to. Each function gives what space_next_written does, but may
 * give more than `most_bytes`. */
#pragma once

#include "base/request.h"
#include "memory/regions.h"

/* Has the kernel find them, which takes no longer for a terabyte that was never touched. Returns
 * false if it cannot, as before Linux 6.7. */
bool pagemap_ask(int pid, struct address_range range, uint64_t most_bytes,
                 struct address_range *found);

/* Reads a word for each page, but passes over a large mapping that has no written page at all. */
struct address_range pagemap_read(struct request *request, int pid, struct address_range range,
                                  uint64_t most_bytes);
