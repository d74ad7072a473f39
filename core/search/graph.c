#include "search/graph.h"

struct walk {
  struct program *program;
  const struct family *family;
  struct graph_limits limits;
  struct array nodes;
  struct address_map places; /* 1 + each node's */
};

enum { NO_ROOM = -1 };

/* Returns the node's place, or NO_ROOM once the graph is full. */
static int find_or_add(struct walk *walk, uint64_t address, int depth) {
  int place = (int)address_map_get(&walk->places, address) - 1;
  if (place >= 0 || walk->nodes.count == walk->limits.nodes)
    return place;
  array_append(&walk->nodes, &(struct walked_node){.address = address, .depth = depth}, 1);
  address_map_put(&walk->places, address, walk->nodes.count);
  return (int)walk->nodes.count - 1;
}

static void read_node(struct walk *walk, struct walked_node *node) {
  struct request *request = walk->program->request;
  struct graph_node facts = {.name = ""};
  walk->family->read_node(walk->program, node->address, &facts);
  const char *reason = reason_from_error(request);
  node->name = reason ? reason : facts.name;
  if (!reason && facts.leaf) {
    node->leaf = tensor_absorb_error(request, walk->family->read(walk->program, facts.leaf));
    node->leaf_address = facts.leaf;
  }
  node->is_damaged = reason != NULL;
  node->inputs = ARENA_NEW(request->arena, int64_t, facts.input_count);
  for (size_t i = 0; i < facts.input_count; i++) {
    int input = NO_ROOM;
    if (node->depth < walk->limits.depth)
      input = find_or_add(walk, facts.inputs[i], node->depth + 1);
    if (input == NO_ROOM)
      node->is_cut = true;
    else
      node->inputs[node->input_count++] = input;
  }
}

bool graph_walk(struct program *program, const struct tensor *tensor, struct graph_limits limits,
                struct graph *graph) {
  struct request *request = program->request;
  if (!tensor->object || !tensor->family)
    return request_refuse(request, "only a whole PyTorch tensor has a graph");
  struct walk walk = {.program = program,
                      .family = tensor->family,
                      .limits = limits,
                      .nodes = array_create(request->arena, sizeof(struct walked_node)),
                      .places = address_map_create(request->arena)};
  struct history history = walk.family->history_of(program, tensor->object);
  if (history.node)
    find_or_add(&walk, history.node, 1);
  for (size_t n = 0; n < walk.nodes.count; n++) {
    if (!request_keep_going(request, "reading", (double)n / (double)walk.nodes.count))
      break;
    /* Adding its inputs may move the array. */
    struct walked_node node = ((struct walked_node *)walk.nodes.items)[n];
    read_node(&walk, &node);
    ((struct walked_node *)walk.nodes.items)[n] = node;
  }
  *graph = (struct graph){.remark = history.remark,
                          .nodes = walk.nodes.items,
                          .count = (int)walk.nodes.count,
                          .places = walk.places};
  return request_ok(request);
}

int graph_place_of(const struct graph *graph, uint64_t node) {
  return (int)address_map_get(&graph->places, node) - 1;
}
