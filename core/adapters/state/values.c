/* Any value of a state: numbers, strings, tensors, and the containers around them. */
#include "adapters/state/values.h"

#include "adapters/models.h"
#include "adapters/objects.h"
#include "python/containers.h"
#include "python/numbers.h"
#include "python/strings.h"

#include <math.h>

/* ---- Whether there is one */

struct search {
  struct python *python;
  int depth;
  size_t looked_at;
  bool has_found;
};

static bool keeps_looking(void *context, uint64_t key, uint64_t object) {
  enum { DEPTH_LIMIT = 8, LOOK_LIMIT = 4096 };
  (void)key;
  struct search *search = context;
  const struct python_type *type = python_type_of(search->python, object);
  uint64_t container = python_container_in(search->python, object);
  enum python_kind kind = python_kind_of(search->python, container);
  if (models_is_module(type) || models_is_optimizer(type) || kind == PYTHON_DICT ||
      (search->depth > 0 && objects_find_tensor(search->python, object).object)) {
    search->has_found = true;
  } else if (python_is_sequence(kind) && search->depth < DEPTH_LIMIT) {
    search->depth++;
    python_each_item(search->python, container, keeps_looking, search);
    search->depth--;
  }
  return !search->has_found && ++search->looked_at < LOOK_LIMIT;
}

bool state_is_held_by(struct python *python, uint64_t object) {
  struct search search = {.python = python};
  keeps_looking(&search, 0, object);
  return search.has_found;
}

/* ---- Numbers and strings */

static void add_real(struct state *state, double real) {
  struct text digits = text_create(state->structure.arena);
  text_add_double(&digits, real);
  if (isfinite(real)) {
    json_write_verbatim(&state->writer, digits.data);
    return;
  }
  json_open_object(&state->writer);
  json_write_key(&state->writer, "float");
  json_write_string(&state->writer, digits.data);
  json_close_object(&state->writer);
}

/* Returns how Python writes None, a flag or an integer, or a string as it is; or else null. */
static const char *word_of(struct python *python, uint64_t object) {
  enum python_kind kind = python_kind_of(python, object);
  if (kind == PYTHON_NONE)
    return "None";
  if (kind == PYTHON_BOOL)
    return python_is_true(python, object) ? "True" : "False";
  struct text digits = text_create(python->request->arena);
  if (kind == PYTHON_INT && python_add_integer(python, object, &digits))
    return digits.data[0] == '<' ? NULL : digits.data; /* one that is too long to write */
  return python_text(python, object);
}

/* Returns false, having added nothing, for any other kind of object. */
static bool add_scalar(struct state *state, struct python *python, uint64_t object) {
  enum python_kind kind = python_kind_of(python, object);
  const char *word = word_of(python, object);
  double real;
  if (kind == PYTHON_FLOAT && python_real(python, object, &real))
    add_real(state, real);
  else if (!word)
    return false;
  else if (kind == PYTHON_NONE)
    json_write_verbatim(&state->writer, "null");
  else if (kind == PYTHON_STRING)
    json_write_string(&state->writer, word);
  else
    json_write_verbatim(&state->writer, string_lower(state->structure.arena, word));
  return true;
}

/* ---- Containers */

struct container {
  struct state *state;
  struct python *python;
  const char *key;
  uint64_t position;
};

void state_add_entry(struct state *state, struct python *python, const char *key, uint64_t name,
                     uint64_t value) {
  struct arena *arena = state->structure.arena;
  const char *word = word_of(python, name);
  if (!word) {
    state_add_gap(state, key,
                  arena_format(arena, "one of its keys is a %s, and not a string or an integer",
                               string_printable(arena, python_type_of(python, name)->name)));
    return;
  }
  state_open_list(state);
  add_scalar(state, python, name);
  state_add_object(state, python, state_key_in(state, key, word), value);
  state_close_list(state);
}

static bool add_contained(void *context, uint64_t name, uint64_t value) {
  struct container *container = context;
  struct state *state = container->state;
  if (name)
    state_add_entry(state, container->python, container->key, name, value);
  else
    state_add_object(state, container->python,
                     state_key_at(state, container->key, container->position++), value);
  return request_ok(state->request);
}

static void add_container(struct state *state, struct python *python, const char *key,
                          uint64_t object) {
  enum python_kind kind = python_kind_of(python, object);
  bool is_tagged = kind == PYTHON_DICT || kind == PYTHON_TUPLE;
  if (is_tagged) {
    json_open_object(&state->writer);
    json_write_key(&state->writer, kind == PYTHON_DICT ? "dict" : "tuple");
  }
  state_open_list(state);
  struct container container = {.state = state, .python = python, .key = key};
  if (python_each_item(python, object, add_contained, &container) == VISIT_BROKEN)
    state_add_gap(state, key, STATE_BROKEN);
  state_close_list(state);
  if (is_tagged)
    json_close_object(&state->writer);
}

/* ---- Any value */

static void add_other(struct state *state, struct python *python, const char *key,
                      uint64_t object) {
  struct arena *arena = state->structure.arena;
  const struct python_type *type = python_type_of(python, object);
  struct shard shard = shards_read(python, object);
  if (shard.local)
    state_add_tensor(state, key, shard);
  else if (type->kind == PYTHON_INVALID)
    state_leave_out(state, key, "it is not an object that can be read");
  else if (type->kind == PYTHON_STRING || type->kind == PYTHON_INT)
    state_leave_out(state, key, "it is too long, or is not plain text");
  else
    state_leave_out(state, key,
                    arena_format(arena, "it is a %s, which only a pickle could hold",
                                 string_printable(arena, type->name)));
}

void state_add_object(struct state *state, struct python *python, const char *key,
                      uint64_t object) {
  const struct python_type *type = python_type_of(python, object);
  if (!state_descend(state, key))
    return;
  uint64_t container = python_container_in(python, object);
  enum python_kind kind = python_kind_of(python, container);
  if (models_is_module(type))
    state_add_module(state, python, key, object);
  else if (models_is_optimizer(type))
    state_add_optimizer(state, python, key, object);
  else if (kind == PYTHON_DICT || python_is_sequence(kind))
    add_container(state, python, key, container);
  else if (!add_scalar(state, python, object))
    add_other(state, python, key, object);
  state_ascend(state);
}

static void add_number(struct state *state, const char *key, struct typed_number number) {
  struct arena *arena = state->structure.arena;
  if (number.kind == NUMBER_REAL)
    add_real(state, number.number.real);
  else if (number.kind == NUMBER_COMPLEX || number.kind == NUMBER_BITS)
    state_leave_out(state, key, "it is a kind of number that JSON does not have");
  else
    json_write_verbatim(&state->writer,
                        string_lower(arena, number_text(arena, number.kind, number.number)));
}

void state_add_item(struct state *state, const char *key, struct item item) {
  if (!state_descend(state, key))
    return;
  if (item.kind == ITEM_TENSOR) {
    state_add_tensor(state, key, (struct shard){.local = item.tensor});
  } else if (item.kind == ITEM_SEQUENCE) {
    state_open_list(state);
    for (uint64_t i = 0; i < item.sequence.count && request_ok(state->request); i++)
      state_add_item(state, state_key_at(state, key, i), item_element(&item.sequence, i));
    state_close_list(state);
  } else if (item.kind == ITEM_KEYED) {
    state_add_keyed(state, key, item.keyed);
  } else if (item.has_number) {
    add_number(state, key, item.number);
  } else if (string_equals(item.text, "None")) {
    json_write_verbatim(&state->writer, "null");
  } else {
    state_leave_out(state, key,
                    arena_format(state->structure.arena, "it is %s, and not a tensor", item.text));
  }
  state_ascend(state);
}
