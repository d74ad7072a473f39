/* The state itself: its keys, its gaps and the text of its structure. */
#include "adapters/state/building.h"

#include "python/attributes.h"
#include "python/containers.h"
#include "python/strings.h"
#include "python/types.h"

#include <string.h>

enum { DEPTH_LIMIT = 100, VALUE_LIMIT = 1 << 22, TENSOR_LIMIT = 200000 };

struct state *state_create(struct request *request) {
  struct arena *arena = request->arena;
  struct state *state = ARENA_NEW(arena, struct state, 1);
  *state = (struct state){.request = request,
                          .tensors = array_create(arena, sizeof(struct state_tensor)),
                          .gaps = array_create(arena, sizeof(struct state_gap)),
                          .structure = text_create(arena),
                          .writer.text = &state->structure,
                          .by_key = string_map_create(arena),
                          .by_object = address_map_create(arena)};
  return state;
}

const char *state_key_in(const struct state *state, const char *key, const char *name) {
  return *key ? arena_format(state->structure.arena, "%s.%s", key, name) : name;
}

void state_add_gap(struct state *state, const char *key, const char *why) {
  struct state_gap gap = {.key = string_printable(state->gaps.arena, key), .why = why};
  array_append(&state->gaps, &gap, 1);
}

void state_leave_out(struct state *state, const char *key, const char *why) {
  state_add_gap(state, key, why);
  json_write_verbatim(&state->writer, "null");
}

/* ---- Tensors */

const struct state_tensor *state_find(const struct state *state, const char *key) {
  uint64_t place = string_map_get(&state->by_key, key);
  return place ? state_tensor_at(state, place - 1) : NULL;
}

static const char *first_key_of(struct state *state, const struct tensor *tensor, const char *key) {
  const char *first = address_map_get_pointer(&state->by_object, tensor->object);
  if (!first)
    address_map_put_pointer(&state->by_object, tensor->object, key);
  return first;
}

void state_add_tensor(struct state *state, const char *key, struct shard shard) {
  if (state->tensors.count == TENSOR_LIMIT) {
    error_set(&state->request->error, ERROR_REFUSED, "it has over %d tensors, which is the limit",
              TENSOR_LIMIT);
    return;
  }
  if (state_find(state, key)) {
    state_leave_out(state, key, "another tensor has the same key");
    return;
  }
  struct state_tensor added = {
      .key = key, .shard = shard, .tied_to = first_key_of(state, shard.local, key)};
  added.mention_at = state->structure.length + (state->writer.follows_value ? strlen(",") : 0);
  json_open_object(&state->writer);
  json_write_key(&state->writer, "tensor");
  json_write_string(&state->writer, key);
  json_close_object(&state->writer);
  added.mention_end = state->structure.length;
  array_append(&state->tensors, &added, 1);
  string_map_put(&state->by_key, key, state->tensors.count);
}

/* ---- The structure */

void state_open_list(struct state *state) {
  json_open_array(&state->writer);
}

void state_close_list(struct state *state) {
  json_close_array(&state->writer);
}

void state_open_dict(struct state *state) {
  json_open_object(&state->writer);
  json_write_key(&state->writer, "dict");
  json_open_array(&state->writer);
}

void state_close_dict(struct state *state) {
  json_close_array(&state->writer);
  json_close_object(&state->writer);
}

void state_open_entry(struct state *state, const char *name) {
  json_open_array(&state->writer);
  json_write_string(&state->writer, name);
}

void state_open_numbered_entry(struct state *state, int64_t number) {
  json_open_array(&state->writer);
  json_write_integer(&state->writer, number);
}

void state_close_entry(struct state *state) {
  json_close_array(&state->writer);
}

bool state_descend(struct state *state, const char *key) {
  enum { KEY_SHOWN = 100 };
  struct request *request = state->request;
  if (state->depth == DEPTH_LIMIT)
    return request_refuse(request, "it holds itself, or is over %d levels deep, at %.*s...",
                          DEPTH_LIMIT, KEY_SHOWN, string_printable(request->arena, key));
  if (++state->value_count > VALUE_LIMIT)
    return request_refuse(request, "it has over %d values, which is the limit", VALUE_LIMIT);
  if (!request_keep_going(request, "listing", 0))
    return false;
  state->depth++;
  return true;
}

void state_ascend(struct state *state) {
  state->depth--;
}

/* ---- Code that state_dict() would run */

bool state_check_method(struct state *state, struct python *python, const char *key,
                        uint64_t object, const char *method, const char *base) {
  struct arena *arena = state->gaps.arena;
  const struct python_type *type = python_type_of(python, object);
  const struct python_type *owner = python_class_defining(python, type, method);
  if (python_stored(python, object, method))
    owner = type;
  else if (!owner || string_equals(owner->name, base))
    return false;
  state_add_gap(state, key,
                arena_format(arena, "this %s has its own %s(), which is not run",
                             string_printable(arena, owner->name), method));
  return true;
}

struct hook_check {
  struct state *state;
  struct python *python;
  const char *key;
  const char *const *known;
  unsigned seen;
};

/* A hook may be a function, or an object that can be called. */
static const char *name_of_hook(struct python *python, uint64_t hook) {
  const char *name = python_function_name(python, hook);
  return name ? name : python_type_of(python, hook)->name;
}

static bool check_hook(void *context, uint64_t id, uint64_t hook) {
  (void)id;
  struct hook_check *check = context;
  const char *name = name_of_hook(check->python, hook);
  for (unsigned i = 0; check->known[i]; i++) {
    if (string_equals(name, check->known[i])) {
      check->seen |= 1U << i;
      return true;
    }
  }
  struct arena *arena = check->state->gaps.arena;
  state_add_gap(check->state, check->key,
                arena_format(arena, "its state_dict() has the hook %s, which is not run",
                             string_printable(arena, name)));
  return true;
}

unsigned state_check_hooks(struct state *state, struct python *python, const char *key,
                           uint64_t object, const char *attribute, const char *const *known) {
  struct hook_check check = {.state = state, .python = python, .key = key, .known = known};
  uint64_t hooks = python_stored(python, object, attribute);
  if (hooks && python_each_item(python, hooks, check_hook, &check) == VISIT_BROKEN)
    state_add_gap(state, key, "its hooks cannot be read");
  return check.seen;
}
