/* A module's state_dict(): its parameters, its persistent buffers, and then each submodule's. */
#include "adapters/models.h"
#include "adapters/state/custom_code.h"
#include "adapters/state/values.h"
#include "python/containers.h"
#include "python/strings.h"

/* The wrapper of activation checkpointing takes its own level out of the keys. The other hooks
 * change no key and no value that is read here. */
enum { HOOKS_OF_CHECKPOINTING = 1 << 0 | 1 << 1 }; /* its class has been renamed */
static const char *const KNOWN_HOOKS[] = {"CheckpointWrapper._post_state_dict_hook",
                                          "ActivationWrapper._post_state_dict_hook",
                                          "SpectralNormStateDictHook", NULL};
static const char *const KNOWN_PRE_HOOKS[] = {
    "FSDPParamGroup._register_state_dict_hooks.<locals>.to_sharded_hook", NULL};

struct name_search {
  struct python *python;
  const char *name;
};

static bool is_other_name(void *context, uint64_t key, uint64_t value) {
  (void)key;
  const struct name_search *search = context;
  return !python_text_equals(search->python, value, search->name);
}

/* Two paths lead to each member: from the root of the whole state, and from the outermost module.
 */
struct place {
  const char *key, *key_in_module;
};

static struct place place_in(const struct state *state, struct place place, const char *name) {
  return (struct place){.key = state_key_in(state, place.key, name),
                        .key_in_module = state_key_in(state, place.key_in_module, name)};
}

static void add_own_tensor(struct state *state, struct python *python, struct place place,
                           uint64_t tensor) {
  struct shard shard = shards_read(python, tensor);
  if (!shard.local) {
    state_add_gap(state, place.key, "it is not a tensor that can be read");
    return;
  }
  state_open_entry(state, place.key_in_module);
  state_add_tensor(state, place.key, shard);
  state_close_entry(state);
}

static bool has_whole_tables(struct python *python, uint64_t module, size_t member_count) {
  const char *const *tables = models_tables_of(python_type_of(python, module));
  uint64_t stated = 0;
  for (int kind = 0; kind < MEMBER_KIND_COUNT; kind++) {
    uint64_t table = python_stored(python, module, tables[kind]);
    if (python_kind_of(python, table) != PYTHON_DICT)
      return false;
    stated += python_length(python, table);
  }
  return stated == member_count;
}

static void check_code(struct state *state, struct python *python, const char *key,
                       uint64_t module) {
  const struct python_type *type = python_type_of(python, module);
  const char *base = models_base_class_of(type);
  if (!state_check_method(state, python, key, module, "state_dict", base))
    state_check_method(state, python, key, module, "_save_to_state_dict", base);
  state_check_method(state, python, state_key_in(state, key, "_extra_state"), module,
                     "get_extra_state", base);
  state_check_hooks(state, python, key, module, "_state_dict_pre_hooks", KNOWN_PRE_HOOKS);
}

static void add_members(struct state *state, struct python *python, struct place place,
                        uint64_t module);

static void add_member(struct state *state, struct python *python, struct place place,
                       uint64_t module, const struct module_member *member, unsigned hooks) {
  const char *name = python_text(python, member->key);
  if (python_kind_of(python, member->value) == PYTHON_NONE)
    return;
  if (member->kind == MEMBER_MODULE) {
    bool is_unnamed =
        (hooks & HOOKS_OF_CHECKPOINTING) && string_equals(name, "_checkpoint_wrapped_module");
    add_members(state, python, is_unnamed ? place : place_in(state, place, name), member->value);
    return;
  }
  enum python_visit among_transient =
      member->kind == MEMBER_PARAMETER
          ? VISIT_DONE
          : python_each_item(python, models_transient_names(python, module), is_other_name,
                             &(struct name_search){.python = python, .name = name});
  if (among_transient == VISIT_BROKEN)
    state_add_gap(state, place_in(state, place, name).key, "whether it persists cannot be read");
  else if (among_transient == VISIT_DONE)
    add_own_tensor(state, python, place_in(state, place, name), member->value);
}

static void add_members(struct state *state, struct python *python, struct place place,
                        uint64_t module) {
  const struct python_type *type = python_type_of(python, module);
  if (python_type_is_a(type, "ScriptModule")) {
    state_add_gap(state, place.key, "a TorchScript module keeps its parameters in C++");
    return;
  }
  if (!models_is_module(type)) {
    state_add_gap(state, place.key, "it is not a module that can be read");
    return;
  }
  if (!state_descend(state, place.key))
    return;
  struct array members = models_list_members(python, module);
  if (!has_whole_tables(python, module, members.count))
    state_add_gap(state, place.key, "its list of members is damaged, or was being changed");
  check_code(state, python, place.key, module);
  unsigned hooks =
      state_check_hooks(state, python, place.key, module, "_state_dict_hooks", KNOWN_HOOKS);
  for (size_t i = 0; i < members.count && request_ok(state->request); i++)
    add_member(state, python, place, module, (const struct module_member *)members.items + i,
               hooks);
  state_ascend(state);
}

void state_add_module(struct state *state, struct python *python, const char *key,
                      uint64_t module) {
  state_open_dict(state);
  add_members(state, python, (struct place){.key = key, .key_in_module = ""}, module);
  state_close_dict(state);
}
