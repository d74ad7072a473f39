#include "search/graph.h"
#include "command/naming.h"
#include "render/forms/graph.h"
#include "render/header.h"

#include <inttypes.h>

static const char *tensor_label(struct arena *arena, const struct tensor *tensor) {
  if (!tensor->dtype)
    return tensor->reason;
  struct text label = text_create(arena);
  header_add_start(&label, tensor, SIZE_MAX);
  return label.data;
}

static void describe_label(struct result *record, struct names *names,
                           const struct tensor *tensor) {
  struct label label = names_label(names, tensor->object);
  result_add_text(record, "name", label.name);
  result_add_text(record, "holder", label.holder);
  result_add_text(record, "problem", tensor_problem(tensor));
}

static struct names *find_names(struct invocation *invocation, const struct tensor *tensor,
                                const struct graph *graph) {
  const struct tensor **wanted =
      ARENA_NEW(invocation->request->arena, const struct tensor *, (size_t)graph->count + 1);
  size_t count = 0;
  wanted[count++] = tensor;
  for (int i = 0; i < graph->count; i++)
    if (graph->nodes[i].leaf)
      wanted[count++] = graph->nodes[i].leaf;
  return naming_find_for(invocation, wanted, count);
}

static void describe_node(struct result *record, struct names *names,
                          const struct walked_node *node) {
  const char *name = node->name;
  if (node->leaf)
    name = arena_format(record->arena, "%s %s at 0x%" PRIx64, name,
                        tensor_label(record->arena, node->leaf), node->leaf_address);
  result_add_address(record, "address", node->address);
  result_add_text(record, "name", name);
  result_add_integers(record, "inputs", node->inputs, node->input_count);
  result_add_flag(record, "cut", node->is_cut);
  result_add_integer(result_details(record), "depth", node->depth);
  if (!node->leaf) {
    result_add_null(record, "leaf");
    return;
  }
  struct result *leaf = result_add_record(record, "leaf");
  result_add_address(leaf, "address", node->leaf_address);
  describe_label(leaf, names, node->leaf);
}

static bool run(struct invocation *invocation) {
  struct result *result = invocation->result;
  const struct tensor *tensor = command_tensor(invocation, invocation->arguments);
  int64_t depth_limit = invocation->options.numbers[OPTION_DEPTH];
  struct graph graph;
  if (!tensor || !graph_walk(invocation->program, tensor, depth_limit, &graph))
    return false;

  const char *label = tensor_label(result->arena, tensor);
  if (graph.remark)
    label = arena_format(result->arena, "%s (%s)", label, graph.remark);
  result_add_text(result, "tensor", label);
  struct names *names = find_names(invocation, tensor, &graph);
  describe_label(result, names, tensor);
  struct result *nodes = result_add_list(result, "nodes");
  for (int i = 0; i < graph.count; i++)
    describe_node(result_add_record(nodes, NULL), names, &graph.nodes[i]);
  result_add_flag(result_details(result), "is_full", graph.count == GRAPH_NODE_LIMIT);
  if (command_has(invocation, OPTION(DOT)))
    invocation->form = form_graph_dot;
  return request_ok(invocation->request);
}

const struct command graph_command = {
    .name = "graph",
    .arguments = "EXPR",
    .summary = "Show the autograd nodes behind a tensor",
    .details = "A node that is used more than once gets a number, and its inputs are shown once. A "
               "leaf comes\n"
               "with its address and its name, which are EXPRs. At most 10000 nodes are read.",
    .options = OPTION(DEPTH) | OPTION(DOT) | OPTION(NO_NAMES) | OPTION(JSON) | OPTION(MAX_OUTPUT),
    .run = run,
    .form = form_graph_tree,
};
