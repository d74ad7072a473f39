/* The dicts, objects and modules of C++. A module gives what Python's state_dict() would: its
 * parameters, its buffers, and then each submodule's. */
#include "tensor/keyed.h"
#include "adapters/state/values.h"

#include <stdlib.h>

static const char ODD_KEY[] = "one of its keys is not a plain string or an integer";

/* `path` leads to it from the outermost module, and `key` to that. */
static void add_module(struct state *state, const char *key, const char *path,
                       const struct keyed *module);

static void add_member(struct state *state, const char *key, const char *path, struct item member) {
  const char *whole_key = state_key_in(state, key, path);
  if (item_is_module(&member)) {
    add_module(state, key, path, member.keyed);
  } else if (member.kind == ITEM_TENSOR) {
    state_open_entry(state, path);
    state_add_item(state, whole_key, member);
    state_close_entry(state);
  } else if (!string_equals(member.text, "None")) {
    state_add_gap(state, whole_key,
                  arena_format(state->structure.arena, "it is %s, and not a tensor",
                               member.text ? member.text : "a list"));
  }
}

static void add_module(struct state *state, const char *key, const char *path,
                       const struct keyed *module) {
  if (!state_descend(state, state_key_in(state, key, path)))
    return;
  for (enum keyed_role role = KEYED_PARAMETER; role <= KEYED_SUBMODULE; role++) {
    for (size_t i = 0; i < module->count && request_ok(state->request); i++) {
      const struct keyed_entry *entry = &module->entries[i];
      if (entry->role == role && entry->key_kind == KEY_OTHER)
        state_add_gap(state, *path ? state_key_in(state, key, path) : key, ODD_KEY);
      else if (entry->role == role)
        add_member(state, key, state_key_in(state, path, entry->key), keyed_value(module, entry));
    }
  }
  state_ascend(state);
}

static void add_entry(struct state *state, const char *key, const struct keyed *keyed,
                      const struct keyed_entry *entry) {
  if (entry->key_kind == KEY_OTHER) {
    state_add_gap(state, key, ODD_KEY);
    return;
  }
  if (entry->key_kind == KEY_INTEGER)
    state_open_numbered_entry(state, strtoll(entry->key, NULL, 10));
  else
    state_open_entry(state, entry->key);
  state_add_item(state, state_key_in(state, key, entry->key), keyed_value(keyed, entry));
  state_close_entry(state);
}

void state_add_keyed(struct state *state, const char *key, const struct keyed *keyed) {
  state_open_dict(state);
  if (keyed->kind == KEYED_MODULE) {
    add_module(state, key, "", keyed);
  } else {
    for (size_t i = 0; i < keyed->count && request_ok(state->request); i++)
      add_entry(state, key, keyed, &keyed->entries[i]);
  }
  state_close_dict(state);
}
