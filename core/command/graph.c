#include "search/graph.h"
#include "base/attempt.h"
#include "command/naming.h"
#include "diagnosis/evidence.h"
#include "render/forms/graph.h"
#include "render/header.h"
#include "result/describe.h"
#include "tensor/doubts.h"

#include <inttypes.h>

enum { NODE_LIMIT = 10000 };

static const char *tensor_label(struct arena *arena, const struct tensor *tensor) {
  if (!tensor->dtype)
    return tensor->reason;
  struct text label = text_create(arena);
  header_add_start(&label, tensor, SIZE_MAX);
  return label.data;
}

static struct graph_limits limits_of(const struct invocation *invocation) {
  return (struct graph_limits){.depth = invocation->options.numbers[OPTION_DEPTH],
                               .nodes = NODE_LIMIT};
}

static void describe_links(struct result *record, const struct walked_node *node) {
  result_add_integers(record, "inputs", node->inputs, node->input_count);
  result_add_flag(record, "cut", node->is_cut);
  result_add_integer(result_details(record), "depth", node->depth);
}

/* ---- An autograd graph */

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

static void describe_counts(struct result *record, struct evidence *evidence, uint64_t object) {
  const struct nonfinite_count *count = evidence_count(evidence, object);
  nonfinite_describe(record, count);
  result_add_text(record, "why_unchecked", count->why_unchecked);
}

static void describe_saved(struct result *record, struct names *names, struct evidence *evidence,
                           const struct examined_node *node) {
  struct program *program = evidence->program;
  struct result *rows = result_add_list(record, "saved");
  for (size_t i = 0; i < node->saved_count; i++) {
    const struct kept_tensor *kept = &node->saved[i];
    struct result *row = result_add_record(rows, NULL);
    const struct tensor *tensor =
        tensor_absorb_error(program->request, evidence->family->read(program, kept->object));
    result_add_address(row, "address", kept->object);
    result_add_text(row, "tensor", tensor_label(row->arena, tensor));
    describe_label(row, names, tensor);
    result_add_text(row, "role", kept->details.role == SAVED_INPUT ? "input" : "output");
    result_add_flag(row, "changed", kept->details.has_changed);
    describe_counts(row, evidence, kept->object);
  }
}

/* A layout that was generated before saved tensors were shown still gives the nodes. */
static bool read_graph(struct invocation *invocation, const struct tensor *tensor,
                       struct evidence *evidence) {
  struct attempt attempt = attempt_begin(invocation->request);
  evidence_gather(invocation->program, tensor, NULL, limits_of(invocation),
                  command_threads(invocation), evidence);
  struct error failure;
  if (attempt_end_keeping(attempt, evidence->nodes ? ERRORS_OF_MEMORY : 0, &failure) ||
      failure.kind == ERROR_NONE)
    return request_ok(invocation->request);
  request_add_note(invocation->request,
                   arena_format(invocation->request->arena, "saved tensors may be missing: %s",
                                failure.message));
  return true;
}

static void describe_node(struct result *record, struct names *names, struct evidence *evidence,
                          const struct examined_node *examined) {
  const struct walked_node *node = examined->walked;
  const char *name = node->name;
  if (node->leaf)
    name = arena_format(record->arena, "%s %s at 0x%" PRIx64, name,
                        tensor_label(record->arena, node->leaf), node->leaf_address);
  result_add_address(record, "address", node->address);
  result_add_text(record, "name", name);
  describe_links(record, node);
  describe_saved(record, names, evidence, examined);
  if (!node->leaf) {
    result_add_null(record, "leaf");
    return;
  }
  struct result *leaf = result_add_record(record, "leaf");
  result_add_address(leaf, "address", node->leaf_address);
  describe_label(leaf, names, node->leaf);
  describe_counts(leaf, evidence, node->leaf_address);
}

static bool run_on_autograd(struct invocation *invocation, const struct tensor *tensor) {
  struct result *result = invocation->result;
  struct evidence evidence = {0};
  if (!read_graph(invocation, tensor, &evidence))
    return false;
  const struct graph graph = evidence.graph;

  const char *label = tensor_label(result->arena, tensor);
  if (graph.remark)
    label = arena_format(result->arena, "%s (%s)", label, graph.remark);
  result_add_text(result, "tensor", label);
  struct names *names = find_names(invocation, tensor, &graph);
  describe_label(result, names, tensor);
  bool was_partial = invocation->request->is_partial; /* the graph is whole without the values */
  describe_counts(result, &evidence, tensor->object);
  struct result *nodes = result_add_list(result, "nodes");
  for (int i = 0; i < graph.count; i++)
    describe_node(result_add_record(nodes, NULL), names, &evidence, &evidence.nodes[i]);
  result_add_flag(result_details(result), "is_full", graph.count == NODE_LIMIT);
  invocation->request->is_partial = was_partial;
  return request_ok(invocation->request);
}

/* ---- A graph of tensors */

/* Adds the keys that an autograd graph's answer has for its tensor. */
static void describe_own_tensor(struct invocation *invocation, struct result *record,
                                const struct tensor *tensor, const struct nonfinite_count *count) {
  bool has_names = !command_has(invocation, OPTION(NO_NAMES));
  result_add_text(record, "tensor", tensor_label(record->arena, tensor));
  result_add_text(record, "name", has_names ? tensor_attribute_text(tensor, "name", NULL) : NULL);
  result_add_null(record, "holder");
  result_add_text(record, "problem", tensor_problem(tensor));
  nonfinite_describe(record, count);
  result_add_text(record, "why_unchecked", count->why_unchecked);
}

static void describe_tensor_node(struct invocation *invocation, struct result *record,
                                 const struct walked_node *node,
                                 const struct nonfinite_count *count) {
  const struct tensor *tensor = node->tensor;
  result_add_optional_address(record, "address", node->address);
  describe_own_tensor(invocation, record, tensor, count);
  result_add_text(record, "op", node->name);
  result_add_text(record, "dtype", tensor->dtype ? tensor->dtype->name : NULL);
  if (tensor->dtype)
    result_add_integers(record, "shape", tensor->sizes, tensor->rank);
  else
    result_add_null(record, "shape");
  describe_links(record, node);
  result_add_list(record, "saved");
  result_add_null(record, "leaf");
  bool was_scanned = count->has_range || nonfinite_any(count);
  if (was_scanned) {
    struct notes doubts = tensor_find_doubts(invocation->request, tensor);
    describe_notes(record, &doubts);
  }
}

/* The answer's own tensor is the last root: for a list, that is what the graph computes last. */
static bool describe_tensor_graph(struct invocation *invocation, const struct graph *graph) {
  struct request *request = invocation->request;
  struct result *result = invocation->result;
  struct result *roots = result_add_list(result, "roots");
  struct result *nodes = result_add_list(result, "nodes");
  bool was_partial = request->is_partial; /* the graph is whole without the values */
  for (int i = 0; i < graph->count && request_ok(request); i++) {
    const struct walked_node *node = &graph->nodes[i];
    struct nonfinite_count count =
        nonfinite_count_tensor(request, node->tensor, command_threads(invocation));
    describe_tensor_node(invocation, result_add_record(nodes, NULL), node, &count);
    if (node->depth == 1) {
      result_add_integer(roots, NULL, i);
      describe_own_tensor(invocation, result, node->tensor, &count);
    }
  }
  request->is_partial = was_partial;
  result_add_flag(result_details(result), "is_full", graph->count == NODE_LIMIT);
  return request_ok(request);
}

static bool run(struct invocation *invocation) {
  if (command_has(invocation, OPTION(DOT)))
    invocation->form = form_graph_dot;
  const struct node *expression = command_parse_expression(invocation, invocation->arguments);
  struct operand operand;
  if (!expression || !command_operand(invocation, expression, &operand) ||
      !operand_to_item_preferring_tensor(&invocation->scope, &operand))
    return false;
  struct graph graph;
  if (graph_is_list_of_nodes(&operand.item))
    return graph_walk_list(&operand.item.sequence, limits_of(invocation), &graph) &&
           describe_tensor_graph(invocation, &graph);
  const struct tensor *tensor = operand_to_tensor(&invocation->scope, &operand);
  if (!tensor)
    return false;
  if (!tensor->computation)
    return run_on_autograd(invocation, tensor);
  return graph_walk_tensors(invocation->program, tensor, limits_of(invocation), &graph) &&
         describe_tensor_graph(invocation, &graph);
}

const struct command graph_command = {
    .name = "graph",
    .arguments = "EXPR",
    .summary = "Show the autograd nodes, or ggml's, behind a tensor",
    .details =
        "A node that is used more than once gets a number, and its inputs are shown once. A leaf\n"
        "comes with its address and its name, which are EXPRs. At most 10000 nodes are read.\n"
        "Each node is followed by the tensors that it has saved. \"!\" marks a tensor that is not\n"
        "finite.\n"
        "ggml's nodes are tensors, each with its op and name. EXPR may also be a ggml_cgraph.",
    .options = OPTION(DEPTH) | OPTION(DOT) | OPTION(NO_NAMES) | OPTION(JSON) | OPTION(MAX_OUTPUT) |
               OPTION(THREADS),
    .run = run,
    .form = form_graph_tree,
};
