#include "search/largest.h"

#include "base/numbers.h"

#include <stdlib.h>

int largest_compare_storages(const struct census_entry *left, const struct census_entry *right) {
  if (left->storage.bytes != right->storage.bytes)
    return COMPARE(right->storage.bytes, left->storage.bytes);
  return COMPARE(left->storage.object, right->storage.object);
}

static int by_size(const void *left, const void *right) {
  const struct census_entry *a = *(const struct census_entry *const *)left;
  const struct census_entry *b = *(const struct census_entry *const *)right;
  int order = largest_compare_storages(a, b);
  return order != 0 ? order : census_compare_claims(a, b);
}

static void sort_all(const struct census_entry **entries, size_t count) {
  qsort((void *)entries, count, sizeof(struct census_entry *), by_size);
}

/* Those that beat the last of the best so far are gathered behind them, and sorted in with them
 * whenever there are as many again. */
void largest_sort(const struct census_entry **entries, size_t count, size_t wanted) {
  if (wanted == 0)
    return;
  size_t gathered = MIN(wanted, count);
  sort_all(entries, gathered);
  for (size_t i = gathered; i < count; i++) {
    if (by_size((const void *)&entries[i], (const void *)&entries[wanted - 1]) > 0)
      continue;
    const struct census_entry *entry = entries[i];
    entries[i] = entries[gathered];
    entries[gathered++] = entry;
    if (gathered == 2 * wanted) {
      sort_all(entries, gathered);
      gathered = wanted;
    }
  }
  if (gathered > wanted)
    sort_all(entries, gathered);
}
