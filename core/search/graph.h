/* Walking the graph of operations behind a tensor, which is either a family's, such as PyTorch's
 * autograd graph, or made of tensors that have computations (tensor/computation.h), as ggml's is.
 */
#pragma once

#include "adapters/family.h"
#include "tensor/item.h"

struct graph_limits {
  int64_t depth;
  size_t nodes;
};

static const struct graph_limits WHOLE_GRAPH = {.depth = INT32_MAX, .nodes = 1 << 20};

struct walked_node {
  uint64_t address;
  const char *name;          /* or the reason why it cannot be read */
  const struct tensor *leaf; /* the tensor whose gradient it accumulates, or null */
  uint64_t leaf_address;
  /* In a graph of tensors, the node itself. `name` is then its operation's, or null. */
  const struct tensor *tensor;
  int64_t *inputs; /* places in the graph's `nodes` */
  int input_count;
  int depth;   /* of its shortest path from the tensor, starting at 1 */
  bool is_cut; /* it has inputs beyond the limits */
  bool is_damaged;
};

/* It lives in the request's arena. */
struct graph {
  const char *remark;        /* why there are no nodes; null if there are */
  struct walked_node *nodes; /* breadth first */
  int count;
  struct address_map places;
};

/* Reads the nodes within the limits. A node that is damaged gets a reason for its name. Fails
 * unless the tensor is a whole one of a family. */
bool graph_walk(struct program *program, const struct tensor *tensor, struct graph_limits limits,
                struct graph *graph);

/* Reads a graph of tensors within the limits, from `tensor`, which must have a computation and is
 * the first node. A node that is damaged has only a reason in its descriptor, and no inputs. */
bool graph_walk_tensors(struct program *program, const struct tensor *tensor,
                        struct graph_limits limits, struct graph *graph);

/* Whether the item is a list of tensors that have computations. It goes by the first and the last.
 */
bool graph_is_list_of_nodes(const struct item *item);

/* As graph_walk_tensors, from each tensor in such a list that is no input of another in it, and
 * from the last. Those are the nodes of depth 1. Fails if the list is longer than the limit. */
bool graph_walk_list(const struct sequence *list, struct graph_limits limits, struct graph *graph);

/* Returns the place in `nodes` of the node at this address, or -1. */
int graph_place_of(const struct graph *graph, uint64_t node);
