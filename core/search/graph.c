#include "search/graph.h"

#include "tensor/computation.h"

#include <inttypes.h>

struct walk {
  struct program *program;
  const struct family *family; /* null for a graph of tensors */
  struct graph_limits limits;
  struct array nodes;
  struct address_map places; /* 1 + each node's */
};

enum { NO_ROOM = -1 };

static struct walk walk_create(struct program *program, const struct family *family,
                               struct graph_limits limits) {
  struct arena *arena = program->request->arena;
  return (struct walk){.program = program,
                       .family = family,
                       .limits = limits,
                       .nodes = array_create(arena, sizeof(struct walked_node)),
                       .places = address_map_create(arena)};
}

static struct walked_node *node_at(const struct walk *walk, size_t place) {
  return (struct walked_node *)walk->nodes.items + place;
}

/* Returns the node's place, or NO_ROOM once the graph is full. */
static int find_or_add(struct walk *walk, uint64_t address, int depth) {
  int place = (int)address_map_get(&walk->places, address) - 1;
  if (place >= 0 || walk->nodes.count == walk->limits.nodes)
    return place;
  array_append(&walk->nodes, &(struct walked_node){.address = address, .depth = depth}, 1);
  address_map_put(&walk->places, address, walk->nodes.count);
  return (int)walk->nodes.count - 1;
}

/* Returns the input's place, or NO_ROOM if it is beyond the limits. */
static int add_input(struct walk *walk, struct walked_node *node, uint64_t address) {
  int input = NO_ROOM;
  if (node->depth < walk->limits.depth)
    input = find_or_add(walk, address, node->depth + 1);
  if (input == NO_ROOM)
    node->is_cut = true;
  else
    node->inputs[node->input_count++] = input;
  return input;
}

/* Visits the nodes that have been added, and then those that the visits add. */
static bool walk_finish(struct walk *walk, void (*visit)(struct walk *, struct walked_node *),
                        struct graph *graph) {
  struct request *request = walk->program->request;
  for (size_t n = 0; n < walk->nodes.count; n++) {
    if (!request_keep_going(request, "reading", (double)n / (double)walk->nodes.count))
      break;
    /* Adding its inputs may move the array. */
    struct walked_node node = *node_at(walk, n);
    visit(walk, &node);
    *node_at(walk, n) = node;
  }
  *graph = (struct graph){
      .nodes = walk->nodes.items, .count = (int)walk->nodes.count, .places = walk->places};
  return request_ok(request);
}

/* ---- A family's graph */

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
  for (size_t i = 0; i < facts.input_count; i++)
    add_input(walk, node, facts.inputs[i]);
}

bool graph_walk(struct program *program, const struct tensor *tensor, struct graph_limits limits,
                struct graph *graph) {
  if (!tensor->object || !tensor->family)
    return request_refuse(program->request, "only a whole PyTorch or ggml tensor has a graph");
  struct walk walk = walk_create(program, tensor->family, limits);
  struct history history = walk.family->history_of(program, tensor->object);
  if (history.node)
    find_or_add(&walk, history.node, 1);
  bool is_read = walk_finish(&walk, read_node, graph);
  graph->remark = history.remark;
  return is_read;
}

/* ---- A graph of tensors */

/* What could not be read may have become a text. */
static const struct tensor *tensor_of(struct request *request, struct item item) {
  if (item.kind == ITEM_TENSOR)
    return item.tensor;
  return tensor_with_reason(request, item.kind == ITEM_TEXT ? item.text : "<not a tensor>");
}

static void read_inputs(struct walk *walk, struct walked_node *node) {
  struct program *program = walk->program;
  const struct computation *computation = node->tensor->computation;
  node->is_damaged = !computation;
  if (!computation)
    return;
  node->name = computation->operation;
  node->inputs = ARENA_NEW(program->request->arena, int64_t, (size_t)computation->input_count);
  for (int i = 0; i < computation->input_count; i++) {
    struct value input = computation->inputs[i];
    int place = add_input(walk, node, input.address);
    if (place != NO_ROOM && !node_at(walk, (size_t)place)->tensor)
      node_at(walk, (size_t)place)->tensor =
          tensor_of(program->request, item_read(program, computation->read_input, input));
  }
}

static uint64_t address_of(const struct tensor *tensor) {
  return tensor->computation ? tensor->computation->address : 0;
}

static void add_root(struct walk *walk, const struct tensor *tensor) {
  int place = find_or_add(walk, address_of(tensor), 1);
  if (place != NO_ROOM)
    node_at(walk, (size_t)place)->tensor = tensor;
}

bool graph_walk_tensors(struct program *program, const struct tensor *tensor,
                        struct graph_limits limits, struct graph *graph) {
  struct walk walk = walk_create(program, NULL, limits);
  add_root(&walk, tensor);
  return walk_finish(&walk, read_inputs, graph);
}

static const struct tensor *read_listed(const struct sequence *list, uint64_t number) {
  return tensor_of(list->program->request, item_element(list, number));
}

bool graph_is_list_of_nodes(const struct item *item) {
  const struct sequence *list = &item->sequence;
  return item->kind == ITEM_SEQUENCE && list->count > 0 &&
         (read_listed(list, 0)->computation || read_listed(list, list->count - 1)->computation);
}

bool graph_walk_list(const struct sequence *list, struct graph_limits limits, struct graph *graph) {
  struct request *request = list->program->request;
  if (list->count > limits.nodes)
    return request_refuse(request,
                          "it has %" PRIu64 " nodes, and at most %zu are read: give one of them",
                          list->count, limits.nodes);
  const struct tensor **listed = ARENA_NEW(request->arena, const struct tensor *, list->count);
  struct address_map used = address_map_create(request->arena);
  for (uint64_t n = 0; n < list->count; n++) {
    if (!request_keep_going(request, "reading", (double)n / (double)list->count))
      return false;
    listed[n] = read_listed(list, n);
    const struct computation *computation = listed[n]->computation;
    for (int i = 0; computation && i < computation->input_count; i++)
      address_map_mark(&used, computation->inputs[i].address);
  }
  struct walk walk = walk_create(list->program, NULL, limits);
  for (uint64_t n = 0; n < list->count; n++)
    if (n == list->count - 1 || !address_map_get(&used, address_of(listed[n])))
      add_root(&walk, listed[n]);
  return walk_finish(&walk, read_inputs, graph);
}

int graph_place_of(const struct graph *graph, uint64_t node) {
  return (int)address_map_get(&graph->places, node) - 1;
}
