#include "diagnosis/origin.h"

#include "base/numbers.h"

const char *origin_name_of(struct names *names, uint64_t object, bool *is_own) {
  const char *own = names_label(names, object).name;
  *is_own = own != NULL;
  if (own || !names)
    return own;
  const struct census *census = names->heap->census;
  const struct census_entry *entry = census_find(census, object);
  const struct census_entry *best = NULL;
  for (size_t i = 0; entry && entry->storage.object && i < census->count; i++) {
    const struct census_entry *other = &census->entries[i];
    if (other->storage.object == entry->storage.object &&
        (!best || census_compare_claims(other, best) < 0) &&
        names_label(names, other->address).name)
      best = other;
  }
  return best ? names_label(names, best->address).name : NULL;
}

/* ---- Going back from one node */

/* The nodes that have been reached, in the order in which they are visited. */
struct frontier {
  struct array places; /* of int */
  struct address_map reached;
};

static void reach(struct frontier *frontier, int place) {
  if (address_map_mark(&frontier->reached, (uint64_t)place + 1))
    array_append(&frontier->places, &place, 1);
}

static struct frontier frontier_from(struct arena *arena, int place) {
  struct frontier frontier = {array_create(arena, sizeof(int)), address_map_create(arena)};
  reach(&frontier, place);
  return frontier;
}

static int place_at(const struct array *places, size_t position) {
  return ((const int *)places->items)[position];
}

static bool applies_mask(struct evidence *evidence, const struct examined_node *node) {
  for (size_t i = 0; i < node->saved_count; i++)
    if (node->saved[i].is_constant &&
        nonfinite_is_like_mask(evidence_count(evidence, node->saved[i].object)))
      return true;
  return node->details.nature == NODE_MASKS ||
         (node->details.nature == NODE_ADDS && node->details.constant_count > 0);
}

/* For a node whose output has only -inf. Returns a node that may have put that there as a mask,
 * since the last finite values; or NO_NODE if there is none, or a logarithm explains it as well. */
static int find_mask(struct evidence *evidence, int start) {
  struct frontier frontier = frontier_from(evidence->program->request->arena, start);
  int mask = NO_NODE;
  for (size_t next = 0; next < frontier.places.count; next++) {
    int place = place_at(&frontier.places, next);
    const struct examined_node *node = &evidence->nodes[place];
    if (node->details.nature == NODE_TAKES_LOGARITHM)
      return NO_NODE;
    if (mask == NO_NODE && applies_mask(evidence, node))
      mask = place;
    for (int i = 0; i < node->walked->input_count && !node->walked->is_damaged; i++) {
      int input = (int)node->walked->inputs[i];
      uint64_t witness = evidence_witness(evidence, input, node->details.input_outputs[i]);
      if (!witness || nonfinite_any(evidence_count(evidence, witness)))
        reach(&frontier, input);
    }
  }
  return mask;
}

/* A bad value, and when it was first used or made. */
struct sighting {
  enum origin_kind kind;
  uint64_t tensor;
  int node;
};

struct search {
  struct evidence *evidence;
  struct names *names;
  bool distrusts_leaves;
  struct origin origin;

  struct frontier frontier;
  struct sighting earliest;  /* its tensor is 0 while there is none */
  struct address_map listed; /* the tensors in the origin's arrays, and its bad leaves */
};

/* What a node takes comes before what it makes. */
static bool is_earlier(const struct search *search, struct sighting one, struct sighting other) {
  uint64_t one_time = search->evidence->nodes[one.node].details.sequence;
  uint64_t other_time = search->evidence->nodes[other.node].details.sequence;
  if (one_time != other_time)
    return one_time < other_time;
  return one.kind != ORIGIN_NODES && other.kind == ORIGIN_NODES;
}

static void sight(struct search *search, struct sighting sighting) {
  if (sighting.kind == ORIGIN_LEAF && address_map_mark(&search->listed, sighting.tensor))
    search->origin.other_bad_leaves++;
  if (!search->earliest.tensor || is_earlier(search, sighting, search->earliest))
    search->earliest = sighting;
}

static void note_finite(struct search *search, uint64_t tensor) {
  if (evidence_count(search->evidence, tensor)->has_range &&
      address_map_mark(&search->listed, tensor))
    array_append(&search->origin.finite, &tensor, 1);
}

/* What a user's function has saved may be its own work, unless the program has a name for it. */
static void look_at_saved(struct search *search, int place, const struct kept_tensor *kept) {
  const struct examined_node *node = &search->evidence->nodes[place];
  if (kept->details.has_changed && address_map_mark(&search->listed, kept->object))
    array_append(&search->origin.changed, &(struct changed_tensor){kept->object, place}, 1);
  if (kept->details.has_changed || (!kept->is_constant && kept->details.role != SAVED_BY_PRODUCT))
    return;
  const struct nonfinite_count *count = evidence_count(search->evidence, kept->object);
  bool is_own;
  if (!kept->is_constant || (node->is_users && nonfinite_any(count) &&
                             !origin_name_of(search->names, kept->object, &is_own))) {
    if (count->nan > 0 && place != place_at(&search->frontier.places, 0))
      sight(search, (struct sighting){ORIGIN_NODES, kept->object, place});
  } else if (nonfinite_is_like_mask(count)) {
    search->origin.mask = place;
  } else if (nonfinite_any(count)) {
    sight(search, (struct sighting){ORIGIN_CONSTANT, kept->object, place});
  } else if (count->why_unchecked) {
    search->origin.has_unseen_input = true;
  } else if (!node->is_users) {
    note_finite(search, kept->object);
  }
}

static void look_at_input(struct search *search, int place, int input, uint32_t output) {
  struct evidence *evidence = search->evidence;
  bool is_leaf = evidence->nodes[input].walked->leaf != NULL;
  uint64_t witness = evidence_witness(evidence, input, output);
  bool is_bad = witness && nonfinite_any(evidence_count(evidence, witness));
  if (witness && !is_bad) {
    note_finite(search, witness);
    return;
  }
  if (is_leaf && (!witness || search->distrusts_leaves)) {
    search->origin.has_unknown_leaf = true;
    return;
  }
  int mask = is_bad && !is_leaf && nonfinite_is_like_mask(evidence_count(evidence, witness))
                 ? find_mask(evidence, input)
                 : NO_NODE;
  if (mask != NO_NODE) {
    search->origin.mask = mask;
    return;
  }
  if (is_bad)
    sight(search, (struct sighting){is_leaf ? ORIGIN_LEAF : ORIGIN_NODES, witness,
                                    is_leaf ? place : input});
  if (!is_leaf)
    reach(&search->frontier, input);
}

static bool has_saved_a_constant(const struct examined_node *node) {
  for (size_t i = 0; i < node->saved_count; i++)
    if (node->saved[i].is_constant)
      return true;
  return false;
}

static void visit(struct search *search, int place) {
  const struct examined_node *node = &search->evidence->nodes[place];
  for (size_t i = 0; i < node->saved_count; i++)
    look_at_saved(search, place, &node->saved[i]);
  for (int i = 0; i < node->walked->input_count && !node->walked->is_damaged; i++)
    look_at_input(search, place, (int)node->walked->inputs[i], node->details.input_outputs[i]);
  search->origin.has_unseen_input |=
      node->details.constant_count > 0 && !has_saved_a_constant(node);
  search->origin.has_unknown_leaf |= node->walked->is_cut || node->walked->is_damaged;
  if (search->origin.mask == NO_NODE && node->details.nature == NODE_MASKS)
    search->origin.mask = place;
}

/* Starts afresh from a node whose output is bad. */
static void search_from(struct search *search, struct sighting start) {
  struct request *request = search->evidence->program->request;
  struct arena *arena = request->arena;
  search->origin = (struct origin){.kind = ORIGIN_NODES,
                                   .tensor = start.tensor,
                                   .taker = start.node,
                                   .mask = NO_NODE,
                                   .suspects = array_create(arena, sizeof(int)),
                                   .finite = array_create(arena, sizeof(uint64_t)),
                                   .changed = array_create(arena, sizeof(struct changed_tensor))};
  search->frontier = frontier_from(arena, start.node);
  search->earliest = (struct sighting){0};
  search->listed = address_map_create(arena);
  for (size_t next = 0; next < search->frontier.places.count; next++)
    if (request_keep_going(request, "following the graph", 0))
      visit(search, place_at(&search->frontier.places, next));
}

static void list_suspects(struct search *search) {
  const struct evidence *evidence = search->evidence;
  const int *order = evidence_forward_order(evidence);
  for (int i = 0; i < evidence->graph.count; i++) {
    const struct node_details *details = &evidence->nodes[order[i]].details;
    bool only_moves = details->nature == NODE_MOVES && details->constant_count == 0;
    if (!only_moves && address_map_get(&search->frontier.reached, (uint64_t)order[i] + 1))
      array_append(&search->origin.suspects, &order[i], 1);
  }
  if (search->origin.suspects.count == 0)
    array_append(&search->origin.suspects, &search->origin.taker, 1);
}

static size_t count_bad_leaves(struct evidence *evidence) {
  size_t count = 0;
  for (int i = 0; i < evidence->graph.count; i++) {
    uint64_t leaf = evidence->graph.nodes[i].leaf_address;
    count += leaf && nonfinite_any(evidence_count(evidence, leaf));
  }
  return count;
}

struct origin origin_find(struct evidence *evidence, uint64_t subject, struct names *names) {
  /* After a backward pass, a step may have spread the gradients' NaNs to the leaves. */
  size_t spread = evidence->leaves_may_have_changed ? count_bad_leaves(evidence) : 0;
  struct search search = {.evidence = evidence, .names = names, .distrusts_leaves = spread > 1};
  struct sighting start = {.kind = ORIGIN_NODES};
  /* Each round starts further back. A damaged graph may have a cycle. */
  for (int round = 0; round <= evidence->graph.count; round++) {
    search_from(&search, start);
    if (!search.earliest.tensor || search.earliest.kind != ORIGIN_NODES)
      break;
    start = search.earliest;
  }
  struct origin *origin = &search.origin;
  if (search.earliest.tensor && search.earliest.kind != ORIGIN_NODES) {
    origin->kind = search.earliest.kind;
    origin->tensor = search.earliest.tensor;
    origin->taker = search.earliest.node;
    origin->other_bad_leaves -= origin->kind == ORIGIN_LEAF;
    origin->finite.count = 0;
    return *origin;
  }
  origin->other_bad_leaves = spread > 1 ? spread : 0;
  int mask = !origin->tensor && nonfinite_is_like_mask(evidence_count(evidence, subject))
                 ? find_mask(evidence, 0)
                 : NO_NODE;
  if (mask != NO_NODE) {
    origin->kind = ORIGIN_MASK;
    origin->mask = mask;
    origin->finite.count = 0;
  } else {
    list_suspects(&search);
  }
  return *origin;
}
