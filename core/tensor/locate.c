#include "tensor/locate.h"

#include "base/numbers.h"

#include <stdlib.h>

/* Only strides that interleave need more than one try in each dimension. */
enum { TRIES_LIMIT = 1 << 20 };

struct search {
  const struct tensor *tensor;
  int dimensions[RANK_LIMIT]; /* those that move through memory, from the longest stride down */
  int dimension_count;
  int64_t reach[RANK_LIMIT + 1]; /* the last byte that the dimensions from each level on cover */
  int64_t *index;
  int64_t tries;
};

static int64_t step_of(const struct tensor *tensor, int d) {
  return llabs(tensor->place.direct.strides[d]);
}

static void sort_dimensions(struct search *search) {
  const struct tensor *tensor = search->tensor;
  for (int d = 0; d < tensor->rank; d++) {
    if (tensor->sizes[d] == 1 || step_of(tensor, d) == 0)
      continue;
    int at = search->dimension_count;
    while (at > 0 && step_of(tensor, search->dimensions[at - 1]) < step_of(tensor, d)) {
      search->dimensions[at] = search->dimensions[at - 1];
      at--;
    }
    search->dimensions[at] = d;
    search->dimension_count++;
  }
}

static void measure_reach(struct search *search) {
  const struct tensor *tensor = search->tensor;
  search->reach[search->dimension_count] = tensor->dtype->size - 1;
  for (int level = search->dimension_count - 1; level >= 0; level--) {
    int d = search->dimensions[level];
    search->reach[level] = search->reach[level + 1] + (tensor->sizes[d] - 1) * step_of(tensor, d);
  }
}

/* Looks for positions in the dimensions from `level` on that account for `offset` bytes. */
static bool descend(struct search *search, int level, int64_t offset) {
  if (level == search->dimension_count)
    return offset <= search->reach[level];
  int d = search->dimensions[level];
  bool runs_forwards = search->tensor->place.direct.strides[d] > 0;
  int64_t step = step_of(search->tensor, d);
  int64_t last = search->tensor->sizes[d] - 1;
  for (int64_t i = MIN(offset / step, last); i >= 0; i--) {
    int64_t rest = offset - i * step;
    if (rest > search->reach[level + 1])
      return false;
    search->tries++;
    if (search->tries > TRIES_LIMIT)
      return false;
    search->index[d] = runs_forwards ? i : last - i;
    if (descend(search, level + 1, rest))
      return true;
  }
  return false;
}

enum located tensor_locate(const struct tensor *tensor, uint64_t address, int64_t *index) {
  int64_t start;
  int64_t end;
  if (!tensor_extent(tensor, &start, &end))
    return NOT_AN_ELEMENT;
  /* An address below the start wraps round, and so fails the same test as one past the end. */
  uint64_t offset = address - tensor->data - (uint64_t)start;
  if (offset >= (uint64_t)end - (uint64_t)start)
    return NOT_AN_ELEMENT;
  if (tensor->dtype->packing)
    return TOO_TANGLED;
  for (int d = 0; d < tensor->rank; d++)
    index[d] = 0;
  struct search search = {.tensor = tensor, .index = index};
  sort_dimensions(&search);
  measure_reach(&search);
  if (descend(&search, 0, (int64_t)offset))
    return LOCATED;
  return search.tries > TRIES_LIMIT ? TOO_TANGLED : NOT_AN_ELEMENT;
}
