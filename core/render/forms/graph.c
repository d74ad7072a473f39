#include "render/forms/graph.h"

#include "render/forms/found.h"

#include <inttypes.h>

struct branch {
  const struct result *node;
  int uses;
  int tag; /* 0 until a node with several uses has been met */
  bool is_expanded;
};

struct tree {
  struct text *text;
  struct branch *branches; /* one for each node, in the same order */
  int tag_count;
  const char *why_cut;
};

static int64_t place_of(const struct result *input) {
  return input->number.number.integer;
}

static void add_mark(struct text *text, const struct result *row) {
  if (result_integer(row, "nan") || result_integer(row, "inf"))
    text_add(text, "  !");
  found_add_nonfinite(text, row);
}

/* `row` has the name and the counts, and may be null. */
static struct text label_of(const struct result *record, const char *key,
                            const struct result *row) {
  struct text label = text_create(record->arena);
  text_add(&label, result_text(record, key));
  if (row && result_get(row, "name"))
    text_format(&label, "  %s", result_text(row, "name"));
  if (row)
    add_mark(&label, row);
  return label;
}

static void add_saved(struct text *label, const struct result *node) {
  const struct result *first = result_first(node, "saved");
  for (const struct result *row = first; row; row = row->next) {
    text_format(label, "%s%s%s", row == first ? "  saved: " : "; ",
                string_equals(result_text(row, "role"), "output") ? "its output, " : "",
                result_get(row, "name") ? result_text(row, "name") : result_text(row, "tensor"));
    if (result_flag(row, "changed"))
      text_add(label, ", changed in place since");
    if (!result_get(row, "name") && (result_integer(row, "nan") || result_integer(row, "inf")))
      text_format(label, " at 0x%" PRIx64, result_address(row, "address"));
    add_mark(label, row);
  }
}

/* For a node that is itself a tensor. One whose values were not read says why, so that it is not
 * taken to be finite. */
static struct text label_of_tensor_node(const struct result *node) {
  struct text label = text_create(node->arena);
  if (result_get(node, "op"))
    text_format(&label, "%s ", result_text(node, "op"));
  text_add(&label, result_text(node, "tensor"));
  if (result_get(node, "address"))
    text_format(&label, " at 0x%" PRIx64, result_address(node, "address"));
  if (result_get(node, "name"))
    text_format(&label, "  %s", result_text(node, "name"));
  add_mark(&label, node);
  if (result_get(node, "why_unchecked") && result_get(node, "dtype") && !result_get(node, "notes"))
    text_format(&label, "  %s", result_text(node, "why_unchecked"));
  return label;
}

static const char *node_label(const struct result *node, int tag, bool with_saved) {
  struct text label = result_get(node, "tensor") ? label_of_tensor_node(node)
                                                 : label_of(node, "name", result_get(node, "leaf"));
  if (tag)
    text_format(&label, " #%d", tag);
  if (with_saved)
    add_saved(&label, node);
  return label.data;
}

static const char *tensor_label(const struct result *result) {
  return label_of(result, "tensor", result).data;
}

static struct branch *count_uses(struct arena *arena, const struct result *nodes) {
  struct branch *branches = ARENA_NEW(arena, struct branch, result_count(nodes));
  size_t place = 0;
  for (const struct result *node = nodes->first; node; node = node->next) {
    if (result_integer(node, "depth") == 1)
      branches[place].uses++; /* as a root */
    branches[place++].node = node;
    for (const struct result *input = result_first(node, "inputs"); input; input = input->next)
      branches[place_of(input)].uses++;
  }
  return branches;
}

static void add_branch(struct tree *tree, struct branch *branch, int depth, const char *margin) {
  struct text *text = tree->text;
  const struct result *first_input = result_first(branch->node, "inputs");
  bool is_cut = result_flag(branch->node, "cut");
  if (branch->uses > 1 && branch->tag == 0)
    branch->tag = ++tree->tag_count;
  bool is_elsewhere = branch->is_expanded || depth != result_integer(branch->node, "depth");
  text_add(text, node_label(branch->node, branch->tag, !is_elsewhere));

  if (is_elsewhere) {
    if (first_input || is_cut)
      text_add(text, " (see the other)");
    return;
  }
  branch->is_expanded = true;
  for (const struct result *input = first_input; input; input = input->next) {
    bool is_last = !input->next && !is_cut;
    text_format(text, "\n%s%s- ", margin, is_last ? "`" : "|");
    add_branch(tree, &tree->branches[place_of(input)], depth + 1,
               arena_format(text->arena, "%s%s  ", margin, is_last ? " " : "|"));
  }
  if (is_cut)
    text_format(text, "\n%s`- ... (%s)", margin, tree->why_cut);
}

void form_graph_tree(struct page *page, const struct result *result) {
  const struct result *nodes = result_get(result, "nodes");
  struct tree tree = {
      .text = &page->body,
      .branches = count_uses(page->request->arena, nodes),
      .why_cut = result_flag(result, "is_full") ? "too many nodes" : "more with --depth",
  };
  const struct result *first_root = result_first(result, "roots");
  for (const struct result *root = first_root; root; root = root->next) {
    add_branch(&tree, &tree.branches[place_of(root)], 1, "");
    text_add(&page->body, root->next ? "\n" : "");
  }
  if (first_root)
    return;
  text_add(&page->body, tensor_label(result));
  if (!nodes->first)
    return;
  text_add(&page->body, "\n`- ");
  add_branch(&tree, &tree.branches[0], 1, "   ");
}

static void add_dot_label(struct text *text, const char *label, bool is_cut) {
  text_add(text, " [label=\"");
  for (; *label; label++) {
    if (*label == '"' || *label == '\\')
      text_add(text, "\\");
    text_add_span(text, label, 1);
  }
  text_add(text, is_cut ? " ...\"];\n" : "\"];\n");
}

void form_graph_dot(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  page->must_be_whole = true;
  if (result_get(result, "roots")) {
    text_add(body, "digraph tensors {\n  node [shape=box];\n");
  } else {
    text_add(body, "digraph autograd {\n  node [shape=box];\n  tensor");
    add_dot_label(body, tensor_label(result), false);
    if (result_first(result, "nodes"))
      text_add(body, "  n0 -> tensor;\n");
  }
  size_t place = 0;
  for (const struct result *node = result_first(result, "nodes"); node; node = node->next) {
    text_format(body, "  n%zu", place);
    add_dot_label(body, node_label(node, 0, true), result_flag(node, "cut"));
    for (const struct result *input = result_first(node, "inputs"); input; input = input->next)
      text_format(body, "  n%" PRId64 " -> n%zu;\n", place_of(input), place);
    place++;
  }
  text_add(body, "}");
}
