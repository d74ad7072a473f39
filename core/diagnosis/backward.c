#include "diagnosis/backward.h"

#include "base/attempt.h"

/* What the leaves behind a node have. */
enum { HAS_FINITE = 1, HAS_BAD = 2, HAS_FIRST_BAD = 4 };

static int state_of_gradient(struct evidence *evidence, uint64_t leaf) {
  struct attempt attempt = attempt_begin(evidence->program->request);
  uint64_t gradient = evidence->family->gradient_of(evidence->program, leaf);
  if (!attempt_end(attempt, ERRORS_OF_MEMORY) || !gradient)
    return 0;
  const struct nonfinite_count *count = evidence_count(evidence, gradient);
  if (nonfinite_any(count))
    return HAS_BAD;
  return count->why_unchecked ? 0 : HAS_FINITE;
}

/* Returns the place of the leaf with a bad gradient that the forward pass used last, or -1. */
static int find_first_bad(const struct evidence *evidence, const int *order, const int *states) {
  for (int i = evidence->graph.count; i-- > 0;) {
    const struct walked_node *node = &evidence->graph.nodes[order[i]];
    for (const int64_t *input = node->inputs; input < node->inputs + node->input_count; input++)
      if (states[*input] == HAS_BAD)
        return (int)*input;
  }
  return -1;
}

struct backward_origin backward_find_origin(struct evidence *evidence) {
  struct arena *arena = evidence->program->request->arena;
  const struct graph *graph = &evidence->graph;
  struct backward_origin origin = {.suspects = array_create(arena, sizeof(int))};
  int *states = ARENA_NEW(arena, int, (size_t)graph->count);
  for (int i = 0; i < graph->count; i++) {
    states[i] =
        graph->nodes[i].leaf ? state_of_gradient(evidence, graph->nodes[i].leaf_address) : 0;
    origin.bad_count += states[i] == HAS_BAD;
    origin.finite_count += states[i] == HAS_FINITE;
  }
  const int *order = evidence_forward_order(evidence);
  int first_bad = find_first_bad(evidence, order, states);
  if (first_bad < 0)
    return origin;
  origin.first_bad = graph->nodes[first_bad].leaf_address;
  states[first_bad] |= HAS_FIRST_BAD;
  for (int i = 0; i < graph->count; i++) {
    const struct walked_node *node = &graph->nodes[order[i]];
    for (int input = 0; input < node->input_count; input++)
      states[order[i]] |= states[node->inputs[input]];
  }
  for (int i = graph->count; i-- > 0;) {
    const struct examined_node *node = &evidence->nodes[order[i]];
    if (states[order[i]] == (HAS_BAD | HAS_FIRST_BAD) && !node->walked->leaf &&
        node->details.nature != NODE_MOVES)
      array_append(&origin.suspects, &order[i], 1);
  }
  return origin;
}
