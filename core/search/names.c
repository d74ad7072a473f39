#include "search/names.h"

#include "base/attempt.h"
#include "python/interpreter.h"
#include "search/holders.h"
#include "search/native_models.h"
#include "search/paths.h"

#include <inttypes.h>

enum { LONGEST_OPENED_UNSEARCHED = 1 << 16 };

/* ---- Finding them */

/* Whether looking further might explain a tensor: one of Python's that a search has found, or else
 * one of those that are wanted. */
static bool has_strays(const struct heap *heap, const struct tensor_identity *wanted,
                       size_t count) {
  for (size_t i = 0; i < heap->census->count; i++) {
    const struct census_entry *entry = &heap->census->entries[i];
    if (entry->python_object && entry->storage.bytes > 0 && heap_entry_is_untied(heap, i))
      return true;
  }
  for (size_t i = 0; i < count; i++)
    if (heap_find(heap, wanted[i].object) && heap_is_untied(heap, wanted[i].object))
      return true;
  return false;
}

static void tie_all(struct names *names, const struct tensor_identity *wanted, size_t count) {
  struct heap *heap = names->heap;
  for (size_t i = 0; i < count; i++)
    heap_add_tensor(heap, wanted[i]);
  if (heap->python) {
    paths_choose(heap, &names->speller);
    paths_choose_unwritten(heap);
    holders_tie_distributed(heap);
  }
  native_models_tie(heap, names->speller.judge);
  holders_tie_remaining(heap);
}

static const char *why_incomplete(const struct heap *heap) {
  if (!heap->python)
    return python_status_of(heap->census->program).why_unread;
  if (heap->python->lacked_memory)
    return "Names may be missing: the core lacks some of Python's objects";
  return heap->is_cut ? "Names may be missing: Python has too many objects to look through" : NULL;
}

bool names_find(struct census *census, struct name_judge judge,
                const struct tensor_identity *wanted, size_t wanted_count) {
  struct request *request = census->program->request;
  struct heap *heap = heap_create(census);
  struct python *python = heap->python;
  struct names *names = ARENA_NEW(&request->results, struct names, 1);
  *names = (struct names){.heap = heap,
                          .speller = speller_create(python, judge),
                          .savers = address_map_create(&request->results)};
  for (size_t i = 0; i < wanted_count && python; i++)
    heap_expect(heap, objects_python_object_of(python, wanted[i]));
  /* Without a search, the answer is meant to be quick even among a million tensors. */
  uint64_t longest_opened = census->was_searched ? UINT64_MAX : LONGEST_OPENED_UNSEARCHED;
  if (python)
    heap_explore(heap, python_scopes_of(python),
                 census->was_searched || census->wants_every_name ? longest_opened : 0);
  tie_all(names, wanted, wanted_count);
  if (python && (census->wants_every_name || has_strays(heap, wanted, wanted_count))) {
    size_t known = heap->nodes.count + heap->roots.count;
    heap_explore(heap, python_scopes_of_user_modules(python), longest_opened);
    if (heap->nodes.count + heap->roots.count > known)
      tie_all(names, wanted, wanted_count);
  }
  if (heap->may_lack_a_key) { /* a key's name is a part of its value's */
    census->needs_no_name = NULL;
    return names_find(census, judge, wanted, wanted_count);
  }
  names->why_incomplete = why_incomplete(heap);
  census_add(census, heap->met.items, heap->met.count);
  census->names = names;
  return request_ok(request);
}

struct array names_list_large_tensors(struct program *program) {
  enum { LARGE_BYTES = 64 << 10 };
  struct array addresses = array_create(program->request->arena, sizeof(uint64_t));
  struct python *python = python_of(program);
  if (!python)
    return addresses;
  struct census census = census_create(program, FAMILIES);
  struct heap *heap = heap_create(&census);
  heap_explore(heap, python_scopes_of(python), LONGEST_OPENED_UNSEARCHED);
  const struct census_entry *met = heap->met.items;
  for (size_t i = 0; i < heap->met.count; i++)
    if (met[i].storage.bytes >= LARGE_BYTES)
      array_append(&addresses, &met[i].address, 1);
  return addresses;
}

/* ---- Putting them into words */

static struct label label_of(struct names *names, const struct heap_node *node, int depth);

/* How a label refers to another tensor or a module. */
static const char *mention(struct names *names, const struct heap_node *node, int depth) {
  enum { MENTION_LIMIT = 4 };
  struct arena *arena = names->heap->census->program->request->arena;
  struct label label = depth < MENTION_LIMIT ? label_of(names, node, depth + 1) : (struct label){0};
  if (label.name)
    return label.name;
  if (!label.holder)
    return arena_format(arena, "0x%" PRIx64,
                        node->tensor ? node->tensor->address : node->python_object);
  if (node->tie.kind == TIE_SAVED)
    return arena_format(arena, "a tensor %s", label.holder);
  return node->tie.kind == TIE_SHARED ? arena_format(arena, "a tensor that %s", label.holder)
                                      : label.holder;
}

/* A parameter that two modules share does not tell which of them is near. */
static const char *describe_place(struct names *names, struct neighbourhood place) {
  struct arena *arena = names->heap->census->program->request->arena;
  if (!place.parameter)
    return NULL;
  const struct heap_node *owner = place.parameter->tie.parent;
  const char *preposition = place.module ? "at" : "after";
  if (place.parameter->registrations > 1 && (!place.module || place.module == owner))
    return arena_format(arena, "%s a use of %s", preposition, mention(names, place.parameter, 0));
  return arena_format(arena, "%s %s", preposition,
                      mention(names, place.module ? place.module : owner, 0));
}

const char *names_place_of(struct names *names, uint64_t graph_node) {
  if (!names || !graph_node)
    return NULL;
  const struct family *family = names->heap->census->families[0];
  return describe_place(names, holders_locate(names->heap, family, graph_node));
}

static const char *describe_saver(struct names *names, const struct heap_node *node) {
  const char *known = address_map_get_pointer(&names->savers, node->tie.number);
  if (known)
    return known;
  struct program *program = names->heap->census->program;
  const struct family *family = names->heap->census->families[0];
  struct graph_node facts = {.name = "a node"};
  struct attempt attempt = attempt_begin(program->request);
  family->read_node(program, node->tie.number, &facts);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  const char *place = facts.leaf ? NULL : names_place_of(names, node->tie.number);
  const char *words = facts.leaf ? "saved as a leaf of an autograd graph"
                                 : arena_format(&program->request->results, "saved by %s%s%s",
                                                facts.name, place ? ", " : "", place ? place : "");
  address_map_put_pointer(&names->savers, node->tie.number, words);
  return words;
}

static const char *describe_holder(struct names *names, const struct heap_node *node, int depth) {
  struct arena *arena = names->heap->census->program->request->arena;
  const struct tie *tie = &node->tie;
  switch (tie->kind) {
  case TIE_COPY:
    return arena_format(arena, "FSDP's gathered copy of %s", mention(names, tie->parent, depth));
  case TIE_BUCKET:
    if (tie->other)
      return arena_format(arena, "the part of DDP bucket %" PRIu64 " for %s", tie->number,
                          mention(names, tie->other, depth));
    return arena_format(arena, "DDP bucket %" PRIu64 " of %s", tie->number,
                        mention(names, tie->parent, depth));
  case TIE_SAVED:
    return describe_saver(names, node);
  case TIE_GRADIENT:
    return arena_format(arena, "the gradient of %s", mention(names, tie->parent, depth));
  case TIE_PART:
    return arena_format(arena, "a part of %s", mention(names, tie->parent, depth));
  case TIE_SHARED:
    return arena_format(arena, "shares storage with %s", mention(names, tie->parent, depth));
  case TIE_FAKE:
    return "a fake tensor, made for tracing";
  default:
    return NULL;
  }
}

static struct label label_of(struct names *names, const struct heap_node *node, int depth) {
  struct label label = {.is_copy = node->tie.kind == TIE_COPY};
  if (node->tie.kind == TIE_NATIVE) {
    label.name = node->tie.step->name;
    return label;
  }
  if (!tie_is_path(&node->tie)) {
    label.holder = describe_holder(names, node, depth);
    return label;
  }
  struct spelling spelling = spelling_of(&names->speller, node);
  if (spelling.is_expression)
    label.name = spelling.text;
  else
    label.holder = spelling.text;
  return label;
}

struct label names_label(struct names *names, uint64_t address) {
  const struct heap_node *node = names ? heap_find(names->heap, address) : NULL;
  return node ? label_of(names, node, 0) : (struct label){0};
}

bool names_is_fake(const struct names *names, const struct census_entry *entry) {
  if (entry->is_fake || !names || entry->storage.bytes > 0)
    return entry->is_fake;
  const struct heap_node *node = heap_find(names->heap, entry->address);
  return node && node->tie.kind == TIE_FAKE;
}
