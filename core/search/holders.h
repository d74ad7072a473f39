/* What keeps alive the tensors that no path of Python's leads to. */
#pragma once

#include "search/heap.h"

/* Ties what FSDP and DistributedDataParallel have made for the models that are tied. */
void holders_tie_distributed(struct heap *heap);

/* Ties what is saved in autograd graphs, the parts and gradients of tied tensors, what shares their
 * storage, and fakes. A graph is credited to the best tied tensor that it is behind. */
void holders_tie_remaining(struct heap *heap);

/* Where in a model a node of the graph is. */
struct neighbourhood {
  const struct heap_node *parameter; /* the nearest that it depends on; null if none is found */
  /* The innermost module that has all the parameters which the node itself uses. It is null if the
   * node uses none, and `parameter` is further back. */
  const struct heap_node *module;
};

struct neighbourhood holders_locate(const struct heap *heap, const struct family *family,
                                    uint64_t graph_node);
