#include "adapters/state/state.h"

#include <inttypes.h>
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

const char *state_key_at(const struct state *state, const char *key, uint64_t number) {
  return state_key_in(state, key, arena_format(state->structure.arena, "%" PRIu64, number));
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
