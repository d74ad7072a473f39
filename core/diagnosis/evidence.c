#include "diagnosis/evidence.h"

#include "base/attempt.h"
#include "base/numbers.h"

#include <stdlib.h>

struct witness {
  struct witness *next;
  uint32_t output;
  uint64_t object;
};

static struct arena *arena_of(const struct evidence *evidence) {
  return evidence->program->request->arena;
}

/* The first that is added is asked first. */
static void add_witness(struct evidence *evidence, struct node_output made, uint64_t object) {
  int place = graph_place_of(&evidence->graph, made.node);
  if (place < 0)
    return;
  struct witness **end = &evidence->nodes[place].witnesses;
  for (; *end; end = &(*end)->next)
    if ((*end)->object == object)
      return;
  *end = ARENA_NEW(arena_of(evidence), struct witness, 1);
  **end = (struct witness){.output = made.number, .object = object};
}

static uint64_t storage_of(const struct evidence *evidence, uint64_t object) {
  struct storage_facts storage = {0};
  struct attempt attempt = attempt_begin(evidence->program->request);
  evidence->family->read_storage(evidence->program, object, &storage);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? storage.object : 0;
}

/* A leaf has no time of its own: it was there before all the rest. */
static uint64_t time_of(const struct examined_node *node) {
  return node->walked->leaf ? 0 : node->details.sequence + 1;
}

static void examine_saved(struct evidence *evidence, const struct examined_node *node,
                          struct kept_tensor *kept, const struct address_map *leaves) {
  if (kept->details.has_changed) {
    uint64_t storage = storage_of(evidence, kept->object);
    address_map_put(&evidence->changed, storage,
                    MAX(address_map_get(&evidence->changed, storage), time_of(node)));
  } else if (kept->details.role == SAVED_OUTPUT) {
    add_witness(evidence, (struct node_output){node->walked->address, kept->details.output},
                kept->object);
  } else if (kept->details.role == SAVED_INPUT) {
    struct node_output made = evidence->family->maker_of(evidence->program, kept->object);
    add_witness(evidence, made, kept->object);
    kept->is_constant = !made.node && !address_map_get(leaves, kept->object);
  }
}

static void examine(struct evidence *evidence, struct examined_node *node,
                    const struct address_map *leaves) {
  struct program *program = evidence->program;
  const struct family *family = evidence->family;
  node->details = family->read_node_details(program, node->walked->address, node->walked->name);
  struct saved_tensors saved = family->read_saved(program, node->walked->address);
  node->is_users = saved.context != 0;
  node->saved = ARENA_NEW(arena_of(evidence), struct kept_tensor, saved.count);
  for (size_t i = 0; i < saved.count; i++) {
    struct kept_tensor kept = {.object = saved.objects[i]};
    struct attempt attempt = attempt_begin(program->request);
    kept.details = family->read_saved_details(program, kept.object, saved.records[i]);
    if (request_ok(program->request))
      examine_saved(evidence, node, &kept, leaves);
    if (attempt_end(attempt, ERRORS_OF_A_WILD_POINTER))
      node->saved[node->saved_count++] = kept;
  }
}

static void add_variable(struct evidence *evidence, uint64_t object) {
  struct attempt attempt = attempt_begin(evidence->program->request);
  struct node_output made = evidence->family->maker_of(evidence->program, object);
  if (attempt_end(attempt, ERRORS_OF_MEMORY))
    add_witness(evidence, made, object);
}

static void examine_all(struct evidence *evidence) {
  struct request *request = evidence->program->request;
  const struct graph *graph = &evidence->graph;
  struct address_map leaves = address_map_create(request->arena);
  for (int i = 0; i < graph->count; i++) {
    const struct walked_node *walked = &graph->nodes[i];
    evidence->nodes[i].walked = walked;
    if (address_map_mark(&leaves, walked->leaf_address))
      add_witness(evidence, (struct node_output){.node = walked->address}, walked->leaf_address);
  }
  for (int i = 0; i < graph->count && request_keep_going(request, "reading", 0); i++) {
    struct examined_node *node = &evidence->nodes[i];
    if (!node->walked->is_damaged)
      examine(evidence, node, &leaves);
    evidence->is_released |= node->details.always_saves && node->saved_count == 0;
  }
  evidence->leaves_may_have_changed = evidence->is_released;
  for (int i = 0; i < graph->count && evidence->changed.count > 0; i++)
    if (graph->nodes[i].leaf &&
        address_map_get(&evidence->changed, storage_of(evidence, graph->nodes[i].leaf_address)))
      evidence->leaves_may_have_changed = true;
}

bool evidence_gather(struct program *program, const struct tensor *tensor,
                     const struct census *census, struct graph_limits limits, int threads,
                     struct evidence *evidence) {
  struct request *request = program->request;
  *evidence = (struct evidence){.program = program,
                                .family = tensor->family,
                                .threads = threads,
                                .counts = address_map_create(request->arena),
                                .changed = address_map_create(request->arena)};
  if (!graph_walk(program, tensor, limits, &evidence->graph))
    return false;
  evidence->nodes = ARENA_NEW(request->arena, struct examined_node, (size_t)evidence->graph.count);
  examine_all(evidence);
  add_variable(evidence, tensor->object);
  for (size_t i = 0; census && i < census->count; i++)
    if (graph_place_of(&evidence->graph, census->entries[i].node) >= 0)
      add_variable(evidence, census->entries[i].address);
  return request_ok(request);
}

const struct nonfinite_count *evidence_count(struct evidence *evidence, uint64_t object) {
  struct nonfinite_count *count = address_map_get_pointer(&evidence->counts, object);
  if (!count) {
    count = ARENA_NEW(evidence->counts.arena, struct nonfinite_count, 1);
    *count = nonfinite_count_object(evidence->program, evidence->family, object, evidence->threads);
    address_map_put_pointer(&evidence->counts, object, count);
  }
  return count;
}

uint64_t evidence_witness(struct evidence *evidence, int place, uint32_t output) {
  const struct examined_node *node = &evidence->nodes[place];
  for (const struct witness *witness = node->witnesses; witness; witness = witness->next) {
    if (witness->output != output)
      continue;
    uint64_t changed_after =
        address_map_get(&evidence->changed, storage_of(evidence, witness->object));
    if (changed_after && changed_after >= time_of(node))
      continue;
    const struct nonfinite_count *count = evidence_count(evidence, witness->object);
    if (!count->why_unchecked || nonfinite_any(count))
      return witness->object;
  }
  return 0;
}

struct timed_place {
  uint64_t time; /* it comes first, for compare_words */
  int place;
};

int *evidence_forward_order(const struct evidence *evidence) {
  size_t count = (size_t)evidence->graph.count;
  struct timed_place *timed = ARENA_NEW(arena_of(evidence), struct timed_place, count);
  for (size_t i = 0; i < count; i++)
    timed[i] = (struct timed_place){time_of(&evidence->nodes[i]), (int)i};
  qsort(timed, count, sizeof *timed, compare_words);
  int *order = ARENA_NEW(arena_of(evidence), int, count);
  for (size_t i = 0; i < count; i++)
    order[i] = timed[i].place;
  return order;
}

struct array evidence_latest_first(const struct census *census) {
  struct program *program = census->program;
  struct array entries = array_create(program->request->arena, sizeof(struct timed_entry));
  for (const struct census_entry *entry = census->entries; entry < census->entries + census->count;
       entry++) {
    if (!entry->node || entry->is_fake)
      continue;
    WITH_SCRATCH(program->request);
    struct attempt attempt = attempt_begin(program->request);
    uint64_t sequence =
        census->families[entry->family]->read_node_details(program, entry->node, "").sequence;
    if (attempt_end(attempt, ERRORS_OF_MEMORY))
      array_append(&entries, &(struct timed_entry){~sequence, entry}, 1);
  }
  qsort(entries.items, entries.count, entries.item_size, compare_words);
  return entries;
}
