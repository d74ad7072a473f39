/* What state_dict() would give for a module or an optimizer, worked out from memory; and the same
 * for the dicts and lists that hold those, or tensors. It is all in the request's arena.
 *
 * Tensors get flat keys, joined with dots. `structure` says how they were nested, and has whatever
 * is not a tensor. It is JSON in which a list, a string, a finite number, a flag and null stand for
 * themselves, and each object has one key:
 *
 *     {"tensor": KEY}   {"dict": [[KEY, VALUE], ...]}   {"tuple": [...]}   {"float": "inf"}
 */
#pragma once

#include "adapters/shards.h"
#include "base/array.h"
#include "base/json_writer.h"
#include "base/string_map.h"

struct state_tensor {
  const char *key; /* not yet printable */
  struct shard shard;
  const char *tied_to;            /* the first key that has the same tensor; null if this is that */
  size_t mention_at, mention_end; /* where `structure` refers to it */
};

/* Something that state_dict() would have, or may do, and that memory does not show. */
struct state_gap {
  const char *key; /* printable; empty for the whole */
  const char *why;
};

struct state {
  struct request *request;
  struct array tensors; /* of struct state_tensor, in state_dict()'s order */
  struct array gaps;    /* of struct state_gap */
  struct text structure;

  /* The rest is for adding to it. */
  struct json_writer writer;
  struct string_map by_key;
  struct address_map by_object;
  int depth;
  size_t value_count;
};

/* Returns an empty one, to which exactly one value must be added, with an empty key. */
struct state *state_create(struct request *request);

/* For a list of the caller's own making, whose values are added in between. */
void state_open_list(struct state *state);
void state_close_list(struct state *state);

/* Returns `key.name`, or `name` if the key is empty. */
const char *state_key_in(const struct state *state, const char *key, const char *name);

/* The same with a number for the name. */
const char *state_key_at(const struct state *state, const char *key, uint64_t number);

/* Returns the tensor that has this key, or null. */
const struct state_tensor *state_find(const struct state *state, const char *key);

/* Adds a tensor as one value. */
void state_add_tensor(struct state *state, const char *key, struct shard shard);

/* Records a gap. It adds no value to the structure. */
void state_add_gap(struct state *state, const char *key, const char *why);

/* Records a gap, and adds null as the value. */
void state_leave_out(struct state *state, const char *key, const char *why);

/* A dict's entries go between the first pair, and each entry's value between the second. */
void state_open_dict(struct state *state);
void state_close_dict(struct state *state);
void state_open_entry(struct state *state, const char *name);
void state_open_numbered_entry(struct state *state, int64_t number);
void state_close_entry(struct state *state);

/* Returns whether to go one level deeper, in which case state_ascend must follow. If not, the
 * request has an error. */
bool state_descend(struct state *state, const char *key);
void state_ascend(struct state *state);

static inline const struct state_tensor *state_tensor_at(const struct state *state, size_t place) {
  return (const struct state_tensor *)state->tensors.items + place;
}
