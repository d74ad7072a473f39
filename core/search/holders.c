#include "search/holders.h"

#include "base/attempt.h"
#include "python/containers.h"

static struct request *request_of(const struct heap *heap) {
  return heap->census->program->request;
}

static struct heap_node *tensor_node(struct heap *heap, uint8_t family, uint64_t object) {
  return heap_add_tensor(heap, (struct tensor_identity){.object = object, .family = family});
}

/* ---- FSDP and DDP */

static void tie_if_copy(struct heap *heap, const struct census_entry *entry) {
  uint64_t parameter =
      entry->is_parameter ? models_parameter_behind(heap->python, entry->python_object) : 0;
  struct heap_node *original =
      parameter ? heap_add_tensor(heap, objects_find_tensor(heap->python, parameter)) : NULL;
  if (original)
    heap_tie(heap, tensor_node(heap, entry->family, entry->address),
             (struct tie){.kind = TIE_COPY, .parent = original});
}

static void tie_buckets(struct heap *heap, struct heap_node *module) {
  WITH_SCRATCH(request_of(heap));
  struct array parts = models_list_buckets(heap->python, module->python_object);
  for (size_t i = 0; i < parts.count; i++) {
    const struct bucket_part *part = (const struct bucket_part *)parts.items + i;
    heap_tie(heap, tensor_node(heap, 0, part->tensor),
             (struct tie){.kind = TIE_BUCKET,
                          .parent = module,
                          .other = tensor_node(heap, 0, part->parameter),
                          .number = (uint64_t)part->bucket});
  }
}

void holders_tie_distributed(struct heap *heap) {
  for (size_t i = 0; i < heap->census->count; i++)
    tie_if_copy(heap, &heap->census->entries[i]);
  for (size_t i = 0; i < heap->nodes.count; i++) {
    struct heap_node *node = node_at(&heap->nodes, i);
    if (node->tensor)
      tie_if_copy(heap, node->tensor);
    else if (node->role == NODE_IS_MODULE && node->tie.kind != TIE_NONE)
      tie_buckets(heap, node);
  }
}

/* ---- Autograd graphs */

struct graph_walk {
  struct heap *heap;
  struct address_map seen;
  struct array waiting;
  uint8_t family;
  struct tie tie; /* for what the current node has saved */
};

static void wait_for(struct graph_walk *walk, uint64_t node) {
  if (address_map_mark(&walk->seen, node))
    array_append(&walk->waiting, &node, 1);
}

static bool tie_item(void *context, uint64_t key, uint64_t value) {
  (void)key;
  struct graph_walk *walk = context;
  heap_tie(walk->heap, heap_add_tensor(walk->heap, objects_find_tensor(walk->heap->python, value)),
           walk->tie);
  return true;
}

/* A function of the user's may also keep a tensor, or a few, as an attribute of its `ctx`. */
static bool tie_attribute(void *context, const char *name, uint64_t value) {
  enum { FEW = 1024 };
  (void)name;
  struct python *python = ((struct graph_walk *)context)->heap->python;
  if (python_length(python, value) <= FEW)
    python_each_item_unordered(python, value, tie_item, context);
  return tie_item(context, 0, value);
}

static void visit_graph_node(struct graph_walk *walk, uint64_t node) {
  struct heap *heap = walk->heap;
  struct program *program = heap->census->program;
  const struct family *family = heap->census->families[walk->family];
  WITH_SCRATCH(program->request);
  struct graph_node facts = {0};
  struct attempt attempt = attempt_begin(program->request);
  family->read_node(program, node, &facts);
  struct saved_tensors saved = family->read_saved(program, node);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    return;
  walk->tie.number = node;
  heap_tie(heap, tensor_node(heap, walk->family, facts.leaf), walk->tie);
  for (size_t i = 0; i < saved.count; i++)
    heap_tie(heap, tensor_node(heap, walk->family, saved.objects[i]), walk->tie);
  if (saved.context && heap->python)
    python_each_attribute(heap->python, saved.context, tie_attribute, walk);
  for (size_t i = 0; i < facts.input_count; i++)
    wait_for(walk, facts.inputs[i]);
}

/* `owner` may be null. */
static void tie_saved(struct graph_walk *walk, const struct census_entry *tensor,
                      struct heap_node *owner) {
  if (!tensor->node || tensor->is_fake || !walk->heap->census->families[tensor->family]->read_saved)
    return;
  if (owner && owner->tie.kind == TIE_SAVED)
    owner = owner->tie.parent;
  walk->family = tensor->family;
  walk->tie = (struct tie){.kind = TIE_SAVED, .parent = owner};
  wait_for(walk, tensor->node);
  while (walk->waiting.count > 0 && request_keep_going(request_of(walk->heap), "reading graphs", 0))
    visit_graph_node(walk, ((uint64_t *)walk->waiting.items)[--walk->waiting.count]);
}

/* ---- The rest */

static void tie_parts(struct heap *heap, struct heap_node *whole) {
  WITH_SCRATCH(request_of(heap));
  const struct tensor *parts[INNER_TENSOR_LIMIT];
  int count = tensor_list_inner(census_read(heap->census, whole->tensor), parts);
  for (int i = 0; i < count; i++)
    heap_tie(heap, tensor_node(heap, whole->tensor->family, parts[i]->object),
             (struct tie){.kind = TIE_PART, .parent = whole});
}

/* Goes through the tied tensors from `first` on, including those that it ties, and returns where
 * it ended. */
static size_t tie_dependants(struct graph_walk *walk, size_t first) {
  struct heap *heap = walk->heap;
  for (; first < heap->tied.count && request_ok(request_of(heap)); first++) {
    struct heap_node *node = node_at(&heap->tied, first);
    if (!node->tensor)
      continue;
    tie_saved(walk, node->tensor, node);
    if (node->tensor->has_parts)
      tie_parts(heap, node);
    heap_tie(heap, tensor_node(heap, node->tensor->family, node->tensor->gradient),
             (struct tie){.kind = TIE_GRADIENT, .parent = node});
  }
  return first;
}

/* Those of the census, and those that have been met since. */
static struct array list_untied(const struct heap *heap) {
  struct array untied = array_create(request_of(heap)->arena, sizeof(struct census_entry));
  for (size_t i = 0; i < heap->census->count; i++)
    if (heap_entry_is_untied(heap, i))
      array_append(&untied, &heap->census->entries[i], 1);
  const struct census_entry *met = heap->met.items;
  for (size_t i = 0; i < heap->met.count; i++)
    if (heap_is_untied(heap, met[i].address))
      array_append(&untied, &met[i], 1);
  return untied;
}

static void tie_sharers(struct heap *heap, const struct array *untied) {
  const struct census_entry *entries = untied->items;
  struct address_map sharers = address_map_create(request_of(heap)->arena);
  for (size_t i = heap->tied.count; i > 0; i--) {
    const struct heap_node *node = node_at(&heap->tied, i - 1);
    if (node->tensor)
      address_map_put_pointer(&sharers, node->tensor->storage.object, node);
  }
  for (size_t i = 0; i < untied->count; i++) {
    struct heap_node *sharer = address_map_get_pointer(&sharers, entries[i].storage.object);
    if (sharer)
      heap_tie(heap, tensor_node(heap, entries[i].family, entries[i].address),
               (struct tie){.kind = TIE_SHARED, .parent = sharer});
  }
}

/* The compiler also keeps a meta tensor behind many of its fakes. */
static void tie_fakes(struct heap *heap, const struct array *untied) {
  const struct census_entry *entries = untied->items;
  bool has_fakes = false;
  for (size_t i = 0; i < untied->count; i++)
    has_fakes |= entries[i].is_fake;
  for (size_t i = 0; i < untied->count && has_fakes; i++) {
    if (!entries[i].is_fake && !string_equals(entries[i].device, "meta"))
      continue;
    struct heap_node *fake = tensor_node(heap, entries[i].family, entries[i].address);
    if (!heap_tie(heap, fake, (struct tie){.kind = TIE_FAKE}) || !heap->python)
      continue;
    uint64_t constant = models_constant_of_fake(heap->python, entries[i].python_object);
    heap_tie(heap, heap_add_tensor(heap, objects_find_tensor(heap->python, constant)),
             (struct tie){.kind = TIE_PART, .parent = fake});
  }
}

void holders_tie_remaining(struct heap *heap) {
  struct request *request = request_of(heap);
  WITH_SCRATCH(request);
  struct array untied = list_untied(heap);
  if (untied.count == 0 && heap->census->was_searched)
    return;
  struct graph_walk walk = {.heap = heap,
                            .seen = address_map_create(request->arena),
                            .waiting = array_create(request->arena, sizeof(uint64_t))};
  size_t done = tie_dependants(&walk, 0);
  for (size_t i = 0; i < untied.count; i++)
    tie_saved(&walk, (const struct census_entry *)untied.items + i, NULL);
  tie_dependants(&walk, done);
  tie_fakes(heap, &untied);
  tie_sharers(heap, &untied);
}

/* ---- Where a node is */

enum { NEIGHBOUR_LIMIT = 256 };

struct locating {
  const struct heap *heap;
  const struct family *family;
  uint64_t nodes[NEIGHBOUR_LIMIT]; /* breadth first */
  int count;
  struct neighbourhood found;
};

static bool is_member_of(const struct heap_node *node, enum step_kind kind) {
  bool has_step = node->tie.kind == TIE_STEP || node->tie.kind == TIE_NATIVE;
  return has_step && node->tie.parent && node->tie.step->kind == kind;
}

static const struct heap_node *common_module(const struct heap_node *left,
                                             const struct heap_node *right) {
  while (left != right) {
    const struct heap_node **deeper = left->tie.depth >= right->tie.depth ? &left : &right;
    if (!is_member_of(*deeper, STEP_SUBMODULE))
      return NULL;
    *deeper = (*deeper)->tie.parent;
  }
  return left;
}

static void note_leaf(struct locating *locating, uint64_t leaf) {
  const struct heap_node *parameter = heap_find(locating->heap, leaf);
  if (parameter && parameter->tie.kind == TIE_COPY)
    parameter = parameter->tie.parent;
  if (!parameter || !is_member_of(parameter, STEP_PARAMETER))
    return;
  struct neighbourhood *found = &locating->found;
  if (!found->parameter)
    *found = (struct neighbourhood){.parameter = parameter, .module = parameter->tie.parent};
  else if (found->module)
    found->module = common_module(found->module, parameter->tie.parent);
}

static bool read_neighbour(const struct locating *locating, uint64_t node,
                           struct graph_node *facts) {
  struct program *program = locating->heap->census->program;
  struct attempt attempt = attempt_begin(program->request);
  *facts = (struct graph_node){0};
  locating->family->read_node(program, node, facts);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

/* A parameter that has only been transposed or cast on its way is still the node's own. */
static void look_at_input(struct locating *locating, uint64_t input) {
  enum { CONVERSION_LIMIT = 4 };
  struct graph_node facts;
  bool is_read = read_neighbour(locating, input, &facts);
  for (int i = 0; i < CONVERSION_LIMIT && is_read && facts.only_converts && facts.input_count == 1;
       i++) {
    input = facts.inputs[0];
    is_read = read_neighbour(locating, input, &facts);
  }
  if (is_read && facts.leaf)
    note_leaf(locating, facts.leaf);
  else if (is_read && locating->count < NEIGHBOUR_LIMIT)
    locating->nodes[locating->count++] = input;
}

struct neighbourhood holders_locate(const struct heap *heap, const struct family *family,
                                    uint64_t graph_node) {
  enum { INPUT_LIMIT = 4096 };
  WITH_SCRATCH(request_of(heap));
  struct locating locating = {.heap = heap, .family = family, .nodes = {graph_node}, .count = 1};
  int next = 0;
  for (; next < locating.count && !locating.found.parameter; next++) {
    struct graph_node facts;
    if (!read_neighbour(&locating, locating.nodes[next], &facts))
      continue;
    for (size_t i = 0; i < facts.input_count && i < INPUT_LIMIT; i++)
      look_at_input(&locating, facts.inputs[i]);
  }
  if (next > 1)
    locating.found.module = NULL;
  return locating.found;
}
