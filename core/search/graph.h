/* Walking the graph of operations behind a tensor, such as PyTorch's autograd graph. */
#pragma once

#include "adapters/family.h"

enum { GRAPH_NODE_LIMIT = 10000 };

struct walked_node {
  uint64_t address;
  const char *name;          /* or the reason why it cannot be read */
  const struct tensor *leaf; /* the tensor whose gradient it accumulates, or null */
  uint64_t leaf_address;
  int64_t *inputs; /* places in the graph's `nodes` */
  int input_count;
  int depth;   /* of its shortest path from the tensor, starting at 1 */
  bool is_cut; /* it has inputs beyond the limits */
};

/* It lives in the request's arena. */
struct graph {
  const char *remark;        /* why there are no nodes; null if there are */
  struct walked_node *nodes; /* breadth first */
  int count;
};

/* Reads the nodes to `depth_limit` levels. A node that is damaged gets a reason for its name. Fails
 * unless the tensor is a whole one of a family. */
bool graph_walk(struct program *program, const struct tensor *tensor, int64_t depth_limit,
                struct graph *graph);
