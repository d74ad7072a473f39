#include "search/graph.h"

struct walk {
  struct program *program;
  const struct family *family;
  int64_t depth_limit;
  struct graph *graph;
};

enum { NO_ROOM = -1 };

/* Returns the node's place, or NO_ROOM once the graph is full. */
static int find_or_add(struct graph *graph, uint64_t address, int depth) {
  for (int i = 0; i < graph->count; i++)
    if (graph->nodes[i].address == address)
      return i;
  if (graph->count == GRAPH_NODE_LIMIT)
    return NO_ROOM;
  graph->nodes[graph->count] = (struct walked_node){.address = address, .depth = depth};
  return graph->count++;
}

static void read_node(const struct walk *walk, struct walked_node *node) {
  struct request *request = walk->program->request;
  struct graph_node facts = {.name = ""};
  walk->family->read_node(walk->program, node->address, &facts);
  const char *reason = reason_from_error(request);
  node->name = reason ? reason : facts.name;
  if (!reason && facts.leaf) {
    node->leaf = tensor_absorb_error(request, walk->family->read(walk->program, facts.leaf));
    node->leaf_address = facts.leaf;
  }
  node->inputs = ARENA_NEW(request->arena, int64_t, facts.input_count);
  for (size_t i = 0; i < facts.input_count; i++) {
    int input = NO_ROOM;
    if (node->depth < walk->depth_limit)
      input = find_or_add(walk->graph, facts.inputs[i], node->depth + 1);
    if (input == NO_ROOM)
      node->is_cut = true;
    else
      node->inputs[node->input_count++] = input;
  }
}

bool graph_walk(struct program *program, const struct tensor *tensor, int64_t depth_limit,
                struct graph *graph) {
  struct request *request = program->request;
  if (!tensor->object || !tensor->family)
    return request_refuse(request, "only a whole PyTorch tensor has a graph");
  struct walk walk = {
      .program = program, .family = tensor->family, .depth_limit = depth_limit, .graph = graph};
  struct history history = walk.family->history_of(program, tensor->object);
  *graph = (struct graph){.remark = history.remark,
                          .nodes = ARENA_NEW(request->arena, struct walked_node, GRAPH_NODE_LIMIT)};
  if (history.node)
    find_or_add(graph, history.node, 1);
  for (int n = 0; n < graph->count; n++) {
    if (!request_keep_going(request, "reading", (double)n / graph->count))
      break;
    read_node(&walk, &graph->nodes[n]);
  }
  return request_ok(request);
}
