#include "search/heap.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/memory.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/numbers.h"
#include "python/strings.h"
#include "python/threads.h"
#include "search/entries.h"

#include <stdlib.h>
#include <string.h>

enum {
  SAMPLE = 1024,     /* how many of a container's first items are opened */
  SMALL_SAMPLE = 16, /* the same once the walk is large; and so many of the last always are */
  SCALARS_IN_A_ROW = 32,
  /* These count nodes, beyond so many for each tensor that has been found. */
  NODES_FOR_A_TENSOR = 16,
  LARGE_WALK = 20000,
  NODE_LIMIT = 300000,
  KEY_TUPLE_LIMIT = 16,
};

/* ---- Nodes */

enum treatment { UNDECIDED, IGNORED, AS_PLAIN, AS_MODULE, AS_OPTIMIZER, AS_TENSOR, IF_USERS };

static enum treatment choose_treatment(const struct python_type *type) {
  switch (type->kind) {
  case PYTHON_OTHER:
    break;
  case PYTHON_MODULE:
  case PYTHON_CLASS:
    return IF_USERS;
  case PYTHON_INVALID:
  case PYTHON_WEAK_REFERENCE:
  case PYTHON_CODE:
  case PYTHON_FRAME:
  case PYTHON_TRACEBACK:
    return IGNORED;
  default:
    return python_is_scalar(type->kind) ? IGNORED : AS_PLAIN;
  }
  if (objects_may_be_tensors(type))
    return AS_TENSOR;
  if (models_is_module(type))
    return AS_MODULE;
  if (python_type_is_a(type, "Logger")) /* one leads to all the others */
    return IGNORED;
  return models_is_optimizer(type) ? AS_OPTIMIZER : AS_PLAIN;
}

static enum treatment treatment_of(struct heap *heap, const struct python_type *type) {
  enum treatment treatment = (enum treatment)address_map_get(&heap->treatments, type->address);
  if (treatment == UNDECIDED) {
    treatment = choose_treatment(type);
    address_map_put(&heap->treatments, type->address, treatment);
  }
  return treatment;
}

static uint64_t hash_of_module(struct python *python, uint64_t name) {
  const char *text = python_text(python, name);
  return text ? string_hash(STRING_HASH_SEED, text, strlen(text)) : 0;
}

static void note_users_module(struct heap *heap, uint64_t name) {
  address_map_put(&heap->users_modules, hash_of_module(heap->python, name), true);
}

/* A class counts once its module has been seen to be the user's. */
static bool is_users(struct heap *heap, uint64_t object, enum python_kind kind) {
  struct python *python = heap->python;
  if (kind == PYTHON_CLASS)
    return address_map_get(&heap->users_modules,
                           hash_of_module(python, python_stored(python, object, "__module__")));
  if (!python_is_user_module(python, object))
    return false;
  note_users_module(heap, python_stored(python, object, "__name__"));
  return true;
}

static struct heap_node *add_node(struct heap *heap, uint64_t python_object, enum node_role role) {
  struct heap_node *node = ARENA_NEW(heap->nodes.arena, struct heap_node, 1);
  node->python_object = python_object;
  node->role = role;
  array_append(&heap->nodes, (const void *)&node, 1);
  return node;
}

/* A pointer to the object finds the node whatever tag it has. */
static void make_findable(struct heap *heap, uint64_t address, struct heap_node *node) {
  address_map_put_pointer(&heap->by_address, memory_untag(heap->census->program, address), node);
}

struct heap_node *heap_find(const struct heap *heap, uint64_t address) {
  return address_map_get_pointer(&heap->by_address, memory_untag(heap->census->program, address));
}

struct heap_node *heap_add_native_module(struct heap *heap, uint64_t object) {
  struct heap_node *node = heap_find(heap, object);
  if (!node) {
    node = add_node(heap, 0, NODE_IS_PLAIN);
    make_findable(heap, object, node);
  }
  return node;
}

bool heap_is_untied(const struct heap *heap, uint64_t address) {
  const struct heap_node *node = heap_find(heap, address);
  return !node || node->tie.kind == TIE_NONE;
}

bool heap_entry_is_untied(const struct heap *heap, size_t place) {
  return !heap->is_passed_over[place] && heap_is_untied(heap, heap->census->entries[place].address);
}

static struct heap_node *add_entry(struct heap *heap, const struct census_entry *entry) {
  struct heap_node *node = heap_find(heap, entry->address);
  if (node)
    return node;
  node = add_node(heap, entry->python_object, NODE_IS_TENSOR);
  node->tensor = entry;
  make_findable(heap, entry->address, node);
  if (!entry->is_fake)
    heap->tensor_count++;
  return node;
}

struct heap_node *heap_add_tensor(struct heap *heap, struct tensor_identity tensor) {
  struct heap_node *node = heap_find(heap, tensor.object);
  if (node || !tensor.object)
    return node && node->tensor ? node : NULL;
  const struct census_entry *known = census_find(heap->census, tensor.object);
  if (known)
    return add_entry(heap, known);
  struct census_entry *entry = ARENA_NEW(heap->nodes.arena, struct census_entry, 1);
  *entry = (struct census_entry){.address = memory_untag(heap->census->program, tensor.object),
                                 .family = tensor.family};
  if (!entries_read_one(heap->census, entry))
    return NULL;
  array_append(&heap->met, entry, 1);
  return add_entry(heap, entry);
}

/* A tensor of the census says which Python object is its own. If that object agrees, there is no
 * need to work out what it is. */
static const struct census_entry *find_in_census(struct heap *heap, uint64_t object) {
  const struct census_entry *entry = python_index_find(&heap->index, object);
  if (!entry)
    return NULL;
  struct program *program = heap->census->program;
  bool agrees = false;
  struct attempt attempt = attempt_begin(program->request);
  for (int word = 0; word < heap->census->families[entry->family]->holder_words && !agrees;
       word++) {
    uint64_t held = memory_word(program, object + (uint64_t)word * sizeof object);
    agrees = memory_untag(program, held) == entry->address;
  }
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && agrees ? entry : NULL;
}

static bool is_expected(const struct heap *heap, uint64_t object) {
  return python_index_find(&heap->index, object) || address_map_get(&heap->expected, object);
}

/* Null for an object that leads nowhere. */
static struct heap_node *node_of(struct heap *heap, uint64_t object) {
  struct python *python = heap->python;
  const struct python_type *type = python_type_of(python, object);
  enum treatment treatment = treatment_of(heap, type);
  if (treatment == IGNORED)
    return NULL;
  if (treatment == AS_TENSOR) {
    const struct census_entry *entry = find_in_census(heap, object);
    if (entry)
      return add_entry(heap, entry);
    WITH_SCRATCH(python->request);
    struct tensor_identity tensor = objects_find_tensor(python, object);
    if (tensor.object)
      return heap_add_tensor(heap, tensor);
  }
  struct heap_node *node = heap_find(heap, object);
  if (node)
    return node;
  if (treatment == IF_USERS && !is_users(heap, object, type->kind))
    return NULL;
  enum node_role role = treatment == AS_MODULE ? NODE_IS_MODULE : NODE_IS_PLAIN;
  node = add_node(heap, object, treatment == AS_OPTIMIZER ? NODE_IS_OPTIMIZER : role);
  make_findable(heap, object, node);
  return node;
}

/* ---- Opening one node */

struct opening {
  struct heap *heap;
  struct heap_node *node;
  struct array steps;
  const char *const *tables; /* a module's attributes whose items are steps already */

  /* For a container. */
  enum python_kind kind;
  uint64_t field_names;
  uint64_t position, length, sample;
  uint64_t scalars_in_a_row;
};

static void note_fruit(struct heap_node *holder) {
  for (struct heap_node *node = holder; node && !node->is_fruitful; node = node->finder)
    node->is_fruitful = true;
}

/* `step.target` may be null. */
static void add_step(struct opening *opening, struct step step) {
  struct heap_node *target = step.target;
  if (!target)
    return;
  array_append(&opening->steps, &step, 1);
  if (target->finder || target == opening->node)
    return;
  target->finder = opening->node;
  if (target->tensor && !target->tensor->is_fake)
    note_fruit(opening->node);
}

static bool is_special_name(const char *name) {
  return string_starts_with(name, "__") && string_ends_with(name, "__") &&
         !string_equals(name, "__closure__") && !string_equals(name, "__self__") &&
         !string_equals(name, "__wrapped__");
}

static bool add_attribute(void *context, const char *name, uint64_t value) {
  struct opening *opening = context;
  for (int kind = 0; opening->tables && kind < MEMBER_KIND_COUNT; kind++)
    if (string_equals(name, opening->tables[kind]))
      return true;
  if (!is_special_name(name))
    add_step(opening, (struct step){.kind = STEP_ATTRIBUTE,
                                    .target = node_of(opening->heap, value),
                                    .name = name});
  return true;
}

static bool is_literal(struct python *python, uint64_t key, bool may_be_tuple) {
  int64_t integer;
  const struct python_type *type = python_type_of(python, key);
  if (type->kind == PYTHON_TUPLE && may_be_tuple) {
    uint64_t length = python_length(python, key);
    for (uint64_t i = 0; i < MIN(length, KEY_TUPLE_LIMIT); i++)
      if (!is_literal(python, python_item_at(python, key, i), false))
        return false;
    return length > 0 && length <= KEY_TUPLE_LIMIT;
  }
  return type->kind == PYTHON_NONE || python_text(python, key) ||
         (python_integer(python, key, &integer) && integer != INT64_MIN);
}

static bool stop_at_once(void *context, const char *name, uint64_t value) {
  (void)context;
  (void)name;
  (void)value;
  return false;
}

/* Whether it needs no name, and leads to no other tensor. */
static bool is_of_no_interest(struct heap *heap, const struct census_entry *entry) {
  const struct census *census = heap->census;
  return census->needs_no_name && census->needs_no_name(census->needs_no_name_context, entry) &&
         !entry->gradient && !entry->node && !entry->has_parts && !entry->is_parameter &&
         !entry->is_fake &&
         python_each_attribute(heap->python, entry->python_object, stop_at_once, NULL);
}

static void add_dict_step(struct opening *opening, uint64_t key, struct heap_node *target) {
  struct heap *heap = opening->heap;
  if (!target && !is_expected(heap, key))
    return;
  if (is_literal(heap->python, key, true)) {
    add_step(opening, (struct step){.kind = STEP_KEY, .target = target, .key = key});
    return;
  }
  struct heap_node *key_node = node_of(heap, key);
  if (target && key_node && key_node->tensor && is_of_no_interest(heap, key_node->tensor))
    heap->may_lack_a_key = true;
  add_step(opening, (struct step){.kind = STEP_OWN_KEY, .target = key_node});
  add_step(opening, (struct step){.kind = key_node ? STEP_OBJECT_KEY : STEP_ITEM,
                                  .target = target,
                                  .key_node = key_node});
}

static bool is_in_sample(const struct opening *opening, uint64_t position) {
  if (opening->sample == UINT64_MAX || position + SMALL_SAMPLE >= opening->length)
    return true;
  return position < opening->sample &&
         (opening->kind == PYTHON_DICT || opening->scalars_in_a_row < SCALARS_IN_A_ROW);
}

/* Such a tensor gets no node for being in a long container. */
static bool pass_over(struct opening *opening, uint64_t key, uint64_t value) {
  struct heap *heap = opening->heap;
  const struct census *census = heap->census;
  if (!census->needs_no_name || opening->length <= SAMPLE || (key && is_expected(heap, key)))
    return false;
  const struct census_entry *entry = find_in_census(heap, value);
  if (!entry || !is_of_no_interest(heap, entry) || (key && !is_literal(heap->python, key, true)))
    return false;
  bool *is_passed_over = &heap->is_passed_over[entry - census->entries];
  if (!*is_passed_over) {
    heap->tensor_count++;
    note_fruit(opening->node);
  }
  *is_passed_over = true;
  opening->scalars_in_a_row = 0;
  return true;
}

static void add_step_to_item(struct opening *opening, uint64_t position, uint64_t key,
                             uint64_t value) {
  struct heap *heap = opening->heap;
  struct heap_node *target = node_of(heap, value);
  opening->scalars_in_a_row = target ? 0 : opening->scalars_in_a_row + 1;
  const char *field =
      opening->field_names
          ? python_text(heap->python, python_item_at(heap->python, opening->field_names, position))
          : NULL;
  if (key)
    add_dict_step(opening, key, target);
  else if (field)
    add_step(opening, (struct step){.kind = STEP_ATTRIBUTE, .target = target, .name = field});
  else
    add_step(opening, (struct step){.kind = opening->kind == PYTHON_SET ? STEP_ITEM : STEP_POSITION,
                                    .target = target,
                                    .position = position});
}

static bool add_item(void *context, uint64_t key, uint64_t value) {
  struct opening *opening = context;
  struct heap *heap = opening->heap;
  uint64_t position = opening->position++;
  if (!pass_over(opening, key, value)) {
    if (is_in_sample(opening, position) || is_expected(heap, value))
      add_step_to_item(opening, position, key, value);
    else
      opening->node->is_sampled = true;
  }
  return position % SAMPLE != SAMPLE - 1 ||
         request_keep_going(heap->python->request, "naming",
                            (double)position / (double)opening->length);
}

static void add_items(struct opening *opening, uint64_t container) {
  struct python *python = opening->heap->python;
  opening->kind = python_kind_of(python, container);
  opening->length = python_length(python, container);
  opening->field_names = python_field_names(python, container);
  python_each_item_unordered(python, container, add_item, opening);
}

static void add_members(struct opening *opening) {
  static const enum step_kind KINDS[] = {[MEMBER_PARAMETER] = STEP_PARAMETER,
                                         [MEMBER_BUFFER] = STEP_BUFFER,
                                         [MEMBER_MODULE] = STEP_SUBMODULE};
  struct python *python = opening->heap->python;
  struct array members = models_list_members(python, opening->node->python_object);
  for (size_t i = 0; i < members.count; i++) {
    const struct module_member *member = (const struct module_member *)members.items + i;
    struct heap_node *target = node_of(opening->heap, member->value);
    if (target && member->kind == MEMBER_PARAMETER && target->registrations < 2)
      target->registrations++;
    add_step(opening, (struct step){.kind = KINDS[member->kind],
                                    .target = target,
                                    .name = member->table,
                                    .key = member->key});
  }
  opening->tables = models_tables_of(python_type_of(python, opening->node->python_object));
}

static void add_frames(struct opening *opening, enum step_kind kind, struct python_frames frames) {
  for (size_t i = 0; i < frames.count; i++) {
    struct python_variables variables = frames.items[i].variables;
    for (size_t v = 0; v < variables.count && !frames.items[i].is_module_level; v++)
      add_step(opening, (struct step){.kind = kind,
                                      .target = node_of(opening->heap, variables.items[v].value),
                                      .name = variables.items[v].name});
  }
}

static void add_steps(struct opening *opening) {
  struct heap *heap = opening->heap;
  struct python *python = heap->python;
  const struct census_entry *tensor = opening->node->tensor;
  uint64_t object = opening->node->python_object;
  enum python_kind kind = python_kind_of(python, object);
  uint64_t contents = kind == PYTHON_OTHER && !tensor ? python_contents_of(python, object) : 0;
  if (tensor && tensor->is_fake)
    return;
  if (tensor && !tensor->is_senseless) {
    struct tensor_identity gradient = {.object = tensor->gradient, .family = tensor->family};
    add_step(opening,
             (struct step){.kind = STEP_GRADIENT, .target = heap_add_tensor(heap, gradient)});
  }
  if (opening->node->role == NODE_IS_MODULE)
    add_members(opening);
  else if (contents || python_is_container(kind))
    add_items(opening, contents ? contents : object);
  else if (kind == PYTHON_CELL)
    add_attribute(opening, "cell_contents", python_referent(python, object));
  else if (kind == PYTHON_EXCEPTION)
    add_frames(opening, STEP_TRACEBACK, python_traceback_of(python, object));
  else if (kind == PYTHON_GENERATOR)
    add_frames(opening, STEP_GENERATOR, python_frame_of_generator(python, object));
  python_each_attribute(python, object, add_attribute, opening);
}

/* `steps` is room to work in. */
static void open_node(struct heap *heap, struct heap_node *node, uint64_t sample,
                      struct array *steps) {
  WITH_SCRATCH(heap->python->request);
  struct opening opening = {.heap = heap, .node = node, .steps = *steps, .sample = sample};
  opening.steps.count = 0;
  node->is_sampled = false;
  add_steps(&opening);
  *steps = opening.steps;
  node->step_count = (uint32_t)steps->count;
  if (steps->count > 0)
    node->steps = memcpy(ARENA_NEW(heap->nodes.arena, struct step, steps->count), steps->items,
                         steps->count * steps->item_size);
}

/* ---- The walk */

static bool has_more_nodes_than(const struct heap *heap, size_t limit) {
  return heap->opened > limit + NODES_FOR_A_TENSOR * heap->tensor_count;
}

static bool open_new_nodes(struct heap *heap, struct array *steps) {
  for (; heap->opened < heap->nodes.count; heap->opened++) {
    if (heap->opened % SAMPLE == 0 &&
        !request_keep_going(heap->python->request, "naming",
                            (double)heap->opened / (double)heap->nodes.count))
      return false;
    heap->is_cut = has_more_nodes_than(heap, NODE_LIMIT);
    if (heap->is_cut)
      return false;
    open_node(heap, node_at(&heap->nodes, heap->opened),
              has_more_nodes_than(heap, LARGE_WALK) ? SMALL_SAMPLE : SAMPLE, steps);
  }
  return true;
}

static void walk(struct heap *heap, uint64_t longest_opened) {
  WITH_SCRATCH(heap->python->request);
  struct array steps = array_create(heap->python->request->arena, sizeof(struct step));
  while (open_new_nodes(heap, &steps)) {
    for (size_t i = 0; i < heap->opened; i++) {
      struct heap_node *node = node_at(&heap->nodes, i);
      if (node->is_sampled && node->is_fruitful &&
          python_length(heap->python, node->python_object) <= longest_opened)
        open_node(heap, node, UINT64_MAX, &steps);
    }
    if (heap->opened == heap->nodes.count)
      break;
  }
}

static int by_seniority(const void *left, const void *right) {
  const struct python_scope *a = *(const struct python_scope *const *)left;
  const struct python_scope *b = *(const struct python_scope *const *)right;
  return COMPARE(a->seniority, b->seniority);
}

static void add_roots(struct heap *heap, const struct python_scope *scope) {
  if (!scope->frame && !scope->is_library)
    note_users_module(heap, python_variables_find(scope->variables, "__name__"));
  for (size_t i = 0; i < scope->variables.count; i++) {
    const struct python_variable *variable = &scope->variables.items[i];
    struct root root = {
        .scope = scope, .name = variable->name, .value = variable->value, .tier = TIER_USER};
    if (scope->is_library)
      root.tier = TIER_LIBRARY;
    else if (string_equals(variable->name, "self"))
      root.tier = TIER_SELF;
    root.target = is_special_name(variable->name) ? NULL : node_of(heap, variable->value);
    if (root.target)
      array_append(&heap->roots, &root, 1);
  }
}

void heap_explore(struct heap *heap, struct python_scopes scopes, uint64_t longest_opened) {
  WITH_SCRATCH(heap->python->request);
  const struct python_scope **ordered =
      ARENA_NEW(heap->python->request->arena, const struct python_scope *, scopes.count);
  for (size_t i = 0; i < scopes.count; i++)
    ordered[i] = &scopes.items[i];
  qsort((void *)ordered, scopes.count, sizeof(struct python_scope *), by_seniority);
  for (size_t i = 0; i < scopes.count; i++)
    add_roots(heap, ordered[i]);
  walk(heap, longest_opened);
}

void heap_expect(struct heap *heap, uint64_t python_object) {
  address_map_mark(&heap->expected, python_object);
}

struct heap *heap_create(struct census *census) {
  struct arena *arena = &census->program->request->results;
  struct heap *heap = ARENA_NEW(arena, struct heap, 1);
  *heap = (struct heap){.census = census,
                        .python = python_of(census->program),
                        .roots = array_create(arena, sizeof(struct root)),
                        .nodes = array_create(arena, sizeof(struct heap_node *)),
                        .tied = array_create(arena, sizeof(struct heap_node *)),
                        .met = array_create(arena, sizeof(struct census_entry)),
                        .by_address = address_map_create(arena),
                        .expected = address_map_create(arena),
                        .treatments = address_map_create(arena),
                        .users_modules = address_map_create(arena)};
  heap->is_passed_over = ARENA_NEW(arena, bool, census->count);
  if (heap->python)
    heap->index = python_index_create(arena, census);
  return heap;
}

bool heap_tie(struct heap *heap, struct heap_node *node, struct tie tie) {
  if (!node || node->tie.kind != TIE_NONE)
    return false;
  node->tie = tie;
  array_append(&heap->tied, (const void *)&node, 1);
  node->rank = (uint32_t)heap->tied.count;
  return true;
}
