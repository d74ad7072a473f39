/* Ranges of addresses. */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

struct address_range {
  uint64_t start;
  uint64_t end; /* the first address past it */
};

static inline bool range_contains(struct address_range range, uint64_t address) {
  return address >= range.start && address < range.end;
}

/* Ranges that do not overlap, in order of address. */
struct regions {
  struct address_range *items;
  size_t count;
  uint64_t lost_bytes;  /* of the program's memory that should be among them, but is missing */
  const char *why_lost; /* the end of a sentence about those bytes: `are cut off the core` */
  uint64_t tag_bits;    /* which regions_find ignores in an address */
};

/* The region that contains `address`, or null. */
const struct address_range *regions_find(const struct regions *regions, uint64_t address);

/* For building regions: adds a range to an array of them, unless it is empty. */
void regions_append(struct array *ranges, uint64_t start, uint64_t end);
