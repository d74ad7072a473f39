#include "adapters/torch/autograd.h"
#include "command/subject.h"
#include "render/header.h"

#include <string.h>

enum { NODE_LIMIT = 10000, EDGE_LIMIT = 1 << 16 };

struct node {
  uint64_t address;
  const char *label;
  struct node **inputs;
  size_t input_count;
  int depth;
  bool is_cut; /* it has inputs beyond the limits */
  int uses, tag;
};

struct graph {
  struct target *target;
  struct node *nodes; /* in the order found: breadth first */
  size_t count;
  int tags;
};

static const char *tensor_label(struct target *target, const struct tensor *tensor) {
  struct text text = text_create(&target->arena);
  if (tensor->dtype)
    header_add_start(&text, tensor, SIZE_MAX);
  return tensor->dtype ? text.data : tensor->reason;
}

/* Null once the graph is full. */
static struct node *find_or_add(struct graph *graph, uint64_t address, int depth) {
  struct node *node = graph->nodes;
  while (node < graph->nodes + graph->count && node->address != address)
    node++;
  if (node == graph->nodes + NODE_LIMIT)
    return NULL;
  if (node == graph->nodes + graph->count)
    graph->nodes[graph->count++] = (struct node){.address = address, .depth = depth};
  node->uses++;
  return node;
}

static void read_node(struct graph *graph, struct node *node, int64_t depth_limit) {
  struct target *target = graph->target;
  node->label = torch_node_name(target, node->address);
  uint64_t leaf = torch_node_leaf(target, node->address);
  if (leaf)
    node->label = arena_format(
        &target->arena, "%s %s at 0x%" PRIx64, node->label,
        tensor_label(target, tensor_absorb_error(target, torch_tensor_read(target, leaf))), leaf);
  struct sequence edges = torch_node_edges(target, node->address);
  if (edges.count > EDGE_LIMIT)
    torch_invalid(target, "a node with %" PRIu64 " inputs", edges.count);
  node->inputs = ARENA_NEW(&target->arena, struct node *, target_ok(target) ? edges.count : 0);
  for (uint64_t i = 0; i < edges.count && target_ok(target); i++) {
    uint64_t address = torch_edge_node(target, &edges, i);
    struct node *input =
        address && node->depth < depth_limit ? find_or_add(graph, address, node->depth + 1) : NULL;
    node->is_cut |= address && !input;
    if (input)
      node->inputs[node->input_count++] = input;
  }
  const char *reason = reason_from_error(target);
  if (reason)
    node->label = reason;
}

/* A node with several uses is expanded where it is nearest the root, and referred to elsewhere. */
static void write_tree(struct graph *graph, struct node *node, int depth, const char *margin,
                       struct text *text) {
  bool is_new = node->depth == depth && node->uses > 0;
  if (node->uses > 1 && !node->tag)
    node->tag = ++graph->tags;
  text_format(text, node->tag ? "%s #%d" : "%s", node->label, node->tag);
  if (!is_new) {
    text_add(text, node->input_count || node->is_cut ? " (see the other)" : "");
    return;
  }
  node->uses = 0;
  for (size_t i = 0; i < node->input_count + node->is_cut; i++) {
    bool is_last = i + 1 == node->input_count + node->is_cut;
    text_format(text, "\n%s%s- ", margin, is_last ? "`" : "|");
    if (i < node->input_count)
      write_tree(graph, node->inputs[i], depth + 1,
                 arena_format(text->arena, "%s%s  ", margin, is_last ? " " : "|"), text);
    else
      text_add(text,
               graph->count < NODE_LIMIT ? "... (more with --depth)" : "... (too many nodes)");
  }
}

static void write_dot_node(const char *name, const char *label, struct text *text) {
  text_format(text, "  %s [label=\"", name);
  for (; *label; label++)
    text_format(text, "%s%c", strchr("\"\\", *label) ? "\\" : "", *label);
  text_add(text, "\"];\n");
}

/* Arrows point the way of the forward pass. */
static void write_dot(const struct graph *graph, const char *root, struct text *text) {
  text_add(text, "digraph autograd {\n  node [shape=box];\n");
  write_dot_node("tensor", root, text);
  text_add(text, graph->count ? "  n0 -> tensor;\n" : "");
  for (size_t n = 0; n < graph->count; n++) {
    const struct node *node = &graph->nodes[n];
    write_dot_node(arena_format(text->arena, "n%zu", n),
                   arena_format(text->arena, "%s%s", node->label, node->is_cut ? " ..." : ""),
                   text);
    for (size_t i = 0; i < node->input_count; i++)
      text_format(text, "  n%td -> n%zu;\n", node->inputs[i] - graph->nodes, n);
  }
  text_add(text, "}");
}

static json_object *report_graph(const struct graph *graph, const char *root) {
  json_object *report = json_object_new_object(), *nodes = json_object_new_array();
  json_object_object_add(report, "tensor", json_string(root));
  json_object_object_add(report, "nodes", nodes);
  for (const struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
    json_object *entry = json_object_new_object(), *inputs = json_object_new_array();
    for (size_t i = 0; i < node->input_count; i++)
      json_object_array_add(inputs, json_object_new_int64(node->inputs[i] - graph->nodes));
    json_object_object_add(entry, "address", json_address(node->address));
    json_object_object_add(entry, "name", json_string(node->label));
    json_object_object_add(entry, "inputs", inputs);
    json_object_object_add(entry, "cut", json_object_new_boolean(node->is_cut));
    json_object_array_add(nodes, entry);
  }
  return report;
}

static bool run(struct request *request) {
  struct target *target = request->target;
  const struct tensor *tensor = subject_tensor(request, request->arguments);
  if (!tensor)
    return false;
  if (!tensor->object || !string_equals(tensor->framework, TORCH_FRAMEWORK))
    return target_refuse(target, "only a whole PyTorch tensor has a graph");
  struct torch_history history = torch_history_of(target, tensor->object);
  struct graph graph = {target, .nodes = ARENA_NEW(&target->arena, struct node, NODE_LIMIT)};
  if (history.node && !history.node_state)
    find_or_add(&graph, history.node, 1);
  for (size_t n = 0;
       n < graph.count && target_keep_going(target, "reading", (double)n / (double)graph.count);
       n++)
    read_node(&graph, &graph.nodes[n], request->options.numbers[OPTION_DEPTH]);
  if (!target_ok(target))
    return false;

  const char *remark = history.node_state ? " (a view whose base has changed: its grad_fn is stale)"
                       : history.node     ? ""
                       : history.requires_grad ? " (a leaf)"
                                               : " (it does not require grad)";
  const char *root = arena_format(&target->arena, "%s%s", tensor_label(target, tensor), remark);
  if (request_has(request, OPTION(JSON))) {
    AUTO_JSON json_object *report = report_graph(&graph, root);
    return request_report(request, report);
  }
  if (request_has(request, OPTION(DOT))) {
    write_dot(&graph, root, &request->output);
    return true;
  }
  text_format(&request->output, "%s%s", root, graph.count ? "\n`- " : "");
  if (graph.count)
    write_tree(&graph, graph.nodes, 1, "   ", &request->output);
  return true;
}

const struct command graph_command = {
    "graph",
    "EXPR",
    "Show the autograd nodes behind a tensor",
    "A node that is used more than once gets a number, and its inputs are shown once. A leaf "
    "comes\n"
    "with its address, which is an EXPR. At most 10000 nodes are read.",
    OPTION(DEPTH) | OPTION(DOT) | OPTION(JSON) | OPTION(MAX_OUTPUT),
    run};
