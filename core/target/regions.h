/* Where the program keeps its objects: its private, writable memory. */
#pragma once

#include "target/symbols.h"

struct regions {
  struct address_range *items; /* in order of address */
  size_t count;
};

/* It is an error if there is none. */
struct regions regions_list(struct target *target);
/* Null if `address` is in none. */
const struct address_range *regions_find(const struct regions *regions, uint64_t address);
