/* Tensors that are alive for one reason, such as all the items of a list, have one group. */
#pragma once

#include "search/names.h"

struct grouping {
  struct names *names;
  struct address_map patterns; /* of the nodes that others go through */
};

/* `names` may be null. */
struct grouping grouping_create(struct request *request, struct names *names);

/* Returns the name of the tensor's group, which lasts as long as the request's arena:
 * `model.parameters()`, `optimizer.state`, `history[*], through their autograd graphs`. */
const char *grouping_holder_of(struct grouping *grouping, uint64_t tensor);

/* Of tensors that share a storage, the one with the least rank is the reason for it. */
uint32_t grouping_rank_of(const struct grouping *grouping, uint64_t tensor);
