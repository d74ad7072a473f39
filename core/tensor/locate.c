#include "tensor/locate.h"

#include "base/numbers.h"

#include <stdlib.h>

/* Only strides that interleave need more than one try in each dimension. */
enum { TRIES_LIMIT = 1 << 20 };

struct search {
  const struct tensor *tensor;
  int order[RANK_LIMIT], count;  /* the dimensions that move, from the longest stride */
  int64_t reach[RANK_LIMIT + 1]; /* how far those from each on can go */
  int64_t *index, tries;
};

static bool descend(struct search *search, int level, int64_t rest) {
  if (level == search->count)
    return rest <= search->reach[level];
  int d = search->order[level];
  int64_t stride = search->tensor->place.direct.strides[d], step = llabs(stride),
          last = search->tensor->sizes[d] - 1;
  for (int64_t i = MIN(rest / step, last);
       i >= 0 && rest - i * step <= search->reach[level + 1] && search->tries++ < TRIES_LIMIT;
       i--) {
    search->index[d] = stride > 0 ? i : last - i;
    if (descend(search, level + 1, rest - i * step))
      return true;
  }
  return false;
}

enum located tensor_locate(const struct tensor *tensor, uint64_t address, int64_t *index) {
  const int64_t *strides = tensor->place.direct.strides;
  const struct packing *packing = tensor->dtype->packing;
  int64_t start, end;
  if (!tensor_extent(tensor, &start, &end) ||
      address - tensor->data - (uint64_t)start >= (uint64_t)end - (uint64_t)start)
    return NOT_AN_ELEMENT;
  if (packing)
    return TOO_TANGLED;
  struct search search = {tensor, .index = index};
  for (int d = 0; d < tensor->rank; d++) {
    index[d] = 0;
    if (tensor->sizes[d] == 1 || strides[d] == 0)
      continue;
    int at = search.count++;
    for (; at > 0 && llabs(strides[search.order[at - 1]]) < llabs(strides[d]); at--)
      search.order[at] = search.order[at - 1];
    search.order[at] = d;
  }
  search.reach[search.count] = tensor->dtype->size - 1;
  for (int level = search.count - 1; level >= 0; level--)
    search.reach[level] = search.reach[level + 1] + (tensor->sizes[search.order[level]] - 1) *
                                                        llabs(strides[search.order[level]]);
  if (descend(&search, 0, (int64_t)(address - tensor->data) - start))
    return LOCATED;
  return search.tries > TRIES_LIMIT ? TOO_TANGLED : NOT_AN_ELEMENT;
}
