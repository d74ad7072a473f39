#include "memory/regions.h"

#include <stdlib.h>

static int compare_with_range(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const struct address_range *range = element;
  if (address < range->start)
    return -1;
  return address < range->end ? 0 : 1;
}

const struct address_range *regions_find(const struct regions *regions, uint64_t address) {
  if (regions->count == 0)
    return NULL;
  address &= ~regions->tag_bits;
  return bsearch(&address, regions->items, regions->count, sizeof *regions->items,
                 compare_with_range);
}

void regions_append(struct array *ranges, uint64_t start, uint64_t end) {
  if (start < end)
    array_append(ranges, &(struct address_range){start, end}, 1);
}
