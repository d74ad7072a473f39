#include "search/paths.h"

#include "base/numbers.h"

enum {
  DEPTH_LIMIT = 48,
  MODEL_DEPTH = 3, /* a model that is further from a variable is somebody's internal business */
  STATE_STEPS = 3, /* .state[parameter]['key'], and then maybe a list */
  ATTRIBUTE_STEPS = 2,
};

struct chooser {
  struct heap *heap;
  struct speller *speller;
  struct arena *arena;
  bool takes_any_step;
};

static bool is_gathered_copy(const struct chooser *chooser, const struct heap_node *node) {
  return node->tensor && node->tensor->is_parameter &&
         models_parameter_behind(chooser->heap->python, node->python_object);
}

static bool can_be_written(const struct step *step) {
  if (step->kind == STEP_OBJECT_KEY)
    return step->key_node->tie.is_written;
  return step->kind < STEP_OBJECT_KEY;
}

/* Returns whether the step's target has been tied by it. */
static bool take_step(const struct chooser *chooser, struct heap_node *from,
                      const struct step *step) {
  if (step->target->tie.kind != TIE_NONE || is_gathered_copy(chooser, step->target))
    return false;
  if (from->tie.kind == TIE_NONE)
    return false;
  struct tie tie = {.kind = TIE_STEP,
                    .depth = from->tie.depth,
                    .is_written = from->tie.is_written && can_be_written(step),
                    .parent = from,
                    .step = step};
  if (step->kind == STEP_OBJECT_KEY && tie.is_written)
    tie.depth = MAX(tie.depth, step->key_node->tie.depth);
  if (tie.depth < DEPTH_LIMIT)
    tie.depth++;
  else
    tie = (struct tie){.kind = TIE_DEEP,
                       .depth = DEPTH_LIMIT,
                       .parent = from->tie.kind == TIE_DEEP ? from->tie.parent : from};
  return (tie.is_written || chooser->takes_any_step) && heap_tie(chooser->heap, step->target, tie);
}

static void take_root(const struct chooser *chooser, const struct root *root) {
  if (root->target->tie.kind != TIE_NONE || is_gathered_copy(chooser, root->target))
    return;
  if (chooser->takes_any_step || spelling_reaches_root(chooser->speller, root))
    heap_tie(chooser->heap, root->target,
             (struct tie){.kind = TIE_ROOT, .is_written = !chooser->takes_any_step, .root = root});
}

static void take_steps(const struct chooser *chooser, struct heap_node *from) {
  for (uint32_t i = 0; i < from->step_count; i++)
    take_step(chooser, from, &from->steps[i]);
}

/* Breadth first from the tied nodes that come from `first` on, for at most so many steps. */
static void spread(const struct chooser *chooser, size_t first, int steps) {
  const struct array *tied = &chooser->heap->tied;
  for (int taken = 0; taken < steps && first < tied->count; taken++)
    for (size_t end = tied->count; first < end; first++)
      take_steps(chooser, node_at(tied, first));
}

static void take_roots(const struct chooser *chooser, enum tier tier) {
  const struct root *roots = chooser->heap->roots.items;
  for (size_t i = 0; i < chooser->heap->roots.count; i++)
    if (roots[i].tier == tier)
      take_root(chooser, &roots[i]);
}

/* What is tied already is gone through after the first tier's roots, so a variable of the user's
 * beats a longer path. The second round takes the keys that were named after their dict. */
static void spread_from_roots(const struct chooser *chooser) {
  const struct array *tied = &chooser->heap->tied;
  size_t tied_before = tied->count;
  for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
    size_t first = tied->count;
    take_roots(chooser, tier);
    for (size_t i = 0; tier == TIER_USER && i < tied_before; i++)
      take_steps(chooser, node_at(tied, i));
    spread(chooser, first, INT32_MAX);
  }
  spread(chooser, 0, INT32_MAX);
}

static void untie_all(struct heap *heap) {
  for (size_t i = 0; i < heap->tied.count; i++) {
    node_at(&heap->tied, i)->tie = (struct tie){0};
    node_at(&heap->tied, i)->rank = 0;
  }
  heap->tied.count = 0;
}

/* ---- Models and optimizers */

/* The shortest path to a module or an optimizer, which is kept while the real ones are chosen. */
struct approach {
  struct heap_node *node;
  const struct root *root;
  const struct step *steps[DEPTH_LIMIT];
  int step_count;
};

static struct approach approach_to(struct heap_node *node) {
  struct approach approach = {.node = node};
  for (const struct heap_node *at = node; at->tie.kind == TIE_STEP; at = at->tie.parent)
    approach.step_count++;
  for (int i = approach.step_count; i > 0; i--, node = node->tie.parent)
    approach.steps[i - 1] = node->tie.step;
  approach.root = node->tie.root;
  return approach;
}

static void follow(const struct chooser *chooser, const struct approach *approach) {
  take_root(chooser, approach->root);
  struct heap_node *at = approach->root->target;
  for (int i = 0; i < approach->step_count; i++) {
    take_step(chooser, at, approach->steps[i]);
    at = approach->steps[i]->target;
  }
}

static int count_submodules(const struct heap_node *module) {
  int count = 0;
  for (uint32_t i = 0; i < module->step_count; i++)
    count += module->steps[i].kind == STEP_SUBMODULE;
  return count;
}

/* A module in one of the user's variables is a model of its own, unless it is plainly a part of
 * another: a library's wrapper around it, or a compiler's graph of it, does not count. */
static bool claims(const struct approach *outer, const struct heap_node *inner) {
  bool inner_is_variable = inner->tie.kind == TIE_ROOT && inner->tie.root->tier == TIER_USER;
  bool outer_is_variable = outer->step_count == 0 && outer->root->tier == TIER_USER;
  if (outer_is_variable || (!inner_is_variable && outer->node->rank < inner->rank))
    return true;
  return outer->step_count <= MODEL_DEPTH && outer->root->tier != TIER_LIBRARY &&
         !(inner_is_variable && count_submodules(outer->node) == 1);
}

static void mark_parts(const struct approach *model, const struct heap_node *module, int depth,
                       struct address_map *parts) {
  for (uint32_t i = 0; i < module->step_count && depth < DEPTH_LIMIT; i++) {
    const struct heap_node *inner = module->steps[i].target;
    if (module->steps[i].kind != STEP_SUBMODULE || inner == model->node ||
        address_map_get(parts, inner->python_object) || !claims(model, inner))
      continue;
    address_map_put(parts, inner->python_object, true);
    mark_parts(model, inner, depth + 1, parts);
  }
}

/* Returns the approaches to the optimizers, and to the modules that are not a part of another. */
static struct array survey(const struct chooser *chooser) {
  struct heap *heap = chooser->heap;
  spread_from_roots(chooser);
  struct address_map parts = address_map_create(chooser->arena);
  for (size_t i = 0; i < heap->tied.count; i++) {
    struct heap_node *node = node_at(&heap->tied, i);
    if (node->role != NODE_IS_MODULE || address_map_get(&parts, node->python_object))
      continue;
    struct approach approach = approach_to(node);
    mark_parts(&approach, node, 0, &parts);
  }
  struct array approaches = array_create(chooser->arena, sizeof(struct approach));
  for (size_t i = 0; i < heap->tied.count; i++) {
    struct heap_node *node = node_at(&heap->tied, i);
    bool is_model = node->role == NODE_IS_MODULE && !address_map_get(&parts, node->python_object);
    if (!is_model && node->role != NODE_IS_OPTIMIZER)
      continue;
    struct approach approach = approach_to(node);
    array_append(&approaches, &approach, 1);
  }
  return approaches;
}

/* Depth first, with a module's own members before its submodules', as named_parameters() goes. */
static void take_members(const struct chooser *chooser, struct heap_node *module) {
  for (uint32_t i = 0; i < module->step_count; i++) {
    const struct step *step = &module->steps[i];
    if (step_is_member(step) && take_step(chooser, module, step) && step->kind == STEP_SUBMODULE)
      take_members(chooser, step->target);
  }
}

static void take_state(const struct chooser *chooser, struct heap_node *optimizer) {
  size_t first = chooser->heap->tied.count;
  for (uint32_t i = 0; i < optimizer->step_count; i++)
    if (optimizer->steps[i].kind == STEP_ATTRIBUTE &&
        string_equals(optimizer->steps[i].name, "state"))
      take_step(chooser, optimizer, &optimizer->steps[i]);
  spread(chooser, first, STATE_STEPS);
}

/* Takes the steps of the tied nodes that have this role, and so many more from what they reach. */
static void spread_from(const struct chooser *chooser, enum node_role role, int further_steps) {
  const struct array *tied = &chooser->heap->tied;
  size_t end = tied->count;
  for (size_t i = 0; i < end; i++)
    if (node_at(tied, i)->role == role)
      take_steps(chooser, node_at(tied, i));
  spread(chooser, end, further_steps);
}

void paths_choose(struct heap *heap, struct speller *speller) {
  WITH_SCRATCH(heap->python->request);
  struct chooser chooser = {
      .heap = heap, .speller = speller, .arena = heap->python->request->arena};
  untie_all(heap);
  struct array surveyed = survey(&chooser);
  if (surveyed.count == 0)
    return;
  untie_all(heap);
  const struct approach *approaches = surveyed.items;
  for (size_t i = 0; i < surveyed.count; i++) {
    if (approaches[i].node->role != NODE_IS_MODULE)
      continue;
    follow(&chooser, &approaches[i]);
    take_members(&chooser, approaches[i].node);
  }
  spread_from(&chooser, NODE_IS_TENSOR, 1);
  for (size_t i = 0; i < surveyed.count; i++) {
    if (approaches[i].node->role != NODE_IS_OPTIMIZER)
      continue;
    follow(&chooser, &approaches[i]);
    take_state(&chooser, approaches[i].node);
  }
  spread_from(&chooser, NODE_IS_MODULE, ATTRIBUTE_STEPS - 1);
  spread_from_roots(&chooser);
}

void paths_choose_unwritten(struct heap *heap) {
  struct chooser chooser = {.heap = heap, .takes_any_step = true};
  spread_from_roots(&chooser);
}
