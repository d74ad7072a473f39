#include "command/replicas.h"

#include "command/naming.h"
#include "python/interpreter.h"
#include "tensor/blocks.h"
#include "tensor/shape.h"

#include <string.h>

/* A name has a function's before it, as in `main::model`, on a rank that is stopped where another
 * variable hides that one. */
static const char *without_scopes(struct arena *arena, const char *name) {
  struct text text = text_create(arena);
  char quote = 0;
  for (const char *at = name; *at; at++) {
    if (quote && *at == '\\' && at[1]) {
      text_add_span(&text, at++, 2);
      continue;
    }
    if (*at == quote)
      quote = 0;
    else if (!quote && (*at == '\'' || *at == '"'))
      quote = *at;
    if (quote || !string_starts_with(at, "::")) {
      text_add_span(&text, at, 1);
      continue;
    }
    size_t length = text.length;
    while (length > 0 && text.data[length - 1] != '[')
      length--;
    text_cut(&text, length);
    at++;
  }
  return text.data;
}

static enum replica_kind kind_of(const struct heap_node *node) {
  enum step_kind step = node->tie.kind == TIE_STEP ? node->tie.step->kind : STEP_ITEM;
  if (step == STEP_BUFFER)
    return REPLICA_BUFFER;
  return step == STEP_PARAMETER || node->tensor->is_parameter ? REPLICA_PARAMETER : REPLICA_OTHER;
}

/* A DTensor stands for its own shard. */
static bool is_inside_tensor(const struct heap_node *node) {
  return node->tie.kind == TIE_STEP && node->tie.parent->tensor &&
         node->tie.step->kind == STEP_ATTRIBUTE &&
         string_equals(node->tie.step->name, "_local_tensor");
}

static bool is_unplaced_part(struct python *python, const struct heap_node *node) {
  if (!node->tensor || !node->python_object)
    return false;
  WITH_SCRATCH(python->request);
  struct shard shard = shards_read(python, node->python_object);
  return shard.is_part && !shard.whole; /* a DTensor's gradient and state say so themselves */
}

static bool belongs_to_part(struct python *python, const struct heap_node *node) {
  for (; node->tie.kind == TIE_STEP; node = node->tie.parent) {
    const struct step *step = node->tie.step;
    if ((step->kind == STEP_GRADIENT && is_unplaced_part(python, node->tie.parent)) ||
        (step->kind == STEP_OBJECT_KEY && is_unplaced_part(python, step->key_node)))
      return true;
  }
  return false;
}

struct array replicas_list(const struct census *census, const char *pattern) {
  struct arena *arena = census->program->request->arena;
  const struct heap *heap = census->names->heap;
  struct array replicas = array_create(arena, sizeof(struct replica));
  struct string_map taken = string_map_create(arena);
  for (size_t i = 0; i < heap->tied.count; i++) {
    const struct heap_node *node = node_at(&heap->tied, i);
    if (!node->tensor || !tie_is_path(&node->tie) || is_inside_tensor(node) ||
        names_is_fake(census->names, node->tensor) || (!pattern && kind_of(node) == REPLICA_OTHER))
      continue;
    struct label label = names_label(census->names, node->tensor->address);
    const char *whole_name = label.name ? label.name : label.holder;
    const char *name = label.name ? without_scopes(arena, label.name) : NULL;
    if (!name && kind_of(node) == REPLICA_OTHER)
      continue;
    if (!name || string_map_get(&taken, name))
      name = whole_name;
    if (string_map_get(&taken, name))
      continue;
    string_map_put(&taken, name, true);
    if (pattern && !naming_matches(pattern, name))
      continue;
    struct replica replica = {
        .name = name,
        .kind = kind_of(node),
        .tensor = {.object = node->tensor->address, .family = node->tensor->family},
        .python_object = node->python_object,
        .belongs_to_part = belongs_to_part(heap->python, node)};
    array_append(&replicas, &replica, 1);
  }
  return replicas;
}

const struct tensor *replicas_read(struct program *program, const struct replica *replica,
                                   struct holding *holding) {
  struct request *request = program->request;
  struct python *python = replica->python_object ? python_of(program) : NULL;
  struct shard shard = python ? shards_read(python, replica->python_object) : (struct shard){0};
  if (!shard.local)
    shard.local = tensor_absorb_error(
        request, FAMILIES[replica->tensor.family]->read(program, replica->tensor.object));
  *holding = (struct holding){.name = replica->name,
                              .kind = replica->kind,
                              .is_part = shard.is_part || replica->belongs_to_part,
                              .piece = shard.piece};
  if (holding->is_part && !holding->piece)
    return NULL;
  const struct tensor *dense = shards_dense(request, &shard, &holding->why_unread);
  if (dense)
    holding->type = arena_format(request->arena, "%s%s", blocks_dtype(dense)->name,
                                 shape_text(request->arena, dense->rank, dense->sizes));
  return dense;
}

struct array replicas_list_counters(const struct census *census) {
  struct arena *arena = census->program->request->arena;
  struct python *python = python_of(census->program);
  if (!python)
    return array_create(arena, sizeof(struct counter));
  struct array counters = progress_list_counters(python);
  const struct array *tied = census->names ? &census->names->heap->tied : NULL;
  struct string_map taken = string_map_create(arena);
  for (size_t i = 0; tied && i < tied->count; i++) {
    const struct heap_node *node = node_at(tied, i);
    const char *name = node->role == NODE_IS_OPTIMIZER
                           ? names_label(census->names, node->python_object).name
                           : NULL;
    struct counter counter;
    if (!name || !progress_count_steps(python, node->python_object, &counter.value))
      continue;
    counter.name = arena_format(arena, "the step of %s", without_scopes(arena, name));
    if (!string_map_get(&taken, counter.name))
      array_append(&counters, &counter, 1);
    string_map_put(&taken, counter.name, true);
  }
  return counters;
}
