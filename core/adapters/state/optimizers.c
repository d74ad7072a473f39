/* An optimizer's state_dict(), in which a number stands for each parameter: its place among those
 * of all the groups. */
#include "adapters/objects.h"
#include "adapters/state/custom_code.h"
#include "adapters/state/values.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/strings.h"

struct packing_state {
  struct state *state;
  struct python *python;
  const char *key;
  struct address_map numbers; /* of each parameter, plus 1 */
  uint64_t count;
};

static bool number_parameter(void *context, uint64_t key, uint64_t parameter) {
  (void)key;
  struct packing_state *packing = context;
  packing->count++;
  if (!address_map_get(&packing->numbers, parameter))
    address_map_put(&packing->numbers, parameter, packing->count);
  return true;
}

static bool number_group(void *context, uint64_t key, uint64_t group) {
  (void)key;
  struct packing_state *packing = context;
  uint64_t parameters = python_dict_get(packing->python, group, "params");
  return python_each_item(packing->python, parameters, number_parameter, packing) == VISIT_DONE;
}

static bool add_parameter_state(void *context, uint64_t parameter, uint64_t value) {
  struct packing_state *packing = context;
  struct state *state = packing->state;
  uint64_t number = address_map_get(&packing->numbers, parameter);
  if (number) {
    state_open_numbered_entry(state, (int64_t)number - 1);
    state_add_object(state, packing->python, state_key_at(state, packing->key, number - 1), value);
    state_close_entry(state);
  } else if (objects_find_tensor(packing->python, parameter).object) {
    state_add_gap(state, packing->key, "it has the state of a tensor that is in no group");
  } else {
    state_add_entry(state, packing->python, packing->key, parameter, value);
  }
  return request_ok(state->request);
}

static bool add_parameter_number(void *context, uint64_t key, uint64_t parameter) {
  (void)key;
  struct packing_state *packing = context;
  json_write_integer(&packing->state->writer,
                     (int64_t)address_map_get(&packing->numbers, parameter) - 1);
  return true;
}

static bool add_setting(void *context, uint64_t name, uint64_t value) {
  struct packing_state *packing = context;
  if (!python_text_equals(packing->python, name, "params"))
    state_add_entry(packing->state, packing->python, packing->key, name, value);
  return request_ok(packing->state->request);
}

static bool add_group(void *context, uint64_t key, uint64_t group) {
  (void)key;
  struct packing_state *all = context;
  struct state *state = all->state;
  struct packing_state packing = *all;
  packing.key = state_key_at(state, all->key, all->count++);
  state_open_dict(state);
  if (python_each_item(packing.python, group, add_setting, &packing) == VISIT_BROKEN)
    state_add_gap(state, packing.key, STATE_BROKEN);
  state_open_entry(state, "params");
  state_open_list(state);
  python_each_item(packing.python, python_dict_get(packing.python, group, "params"),
                   add_parameter_number, &packing);
  state_close_list(state);
  state_close_entry(state);
  state_close_dict(state);
  return request_ok(state->request);
}

void state_add_optimizer(struct state *state, struct python *python, const char *key,
                         uint64_t optimizer) {
  static const char *const NO_HOOKS[] = {NULL};
  struct packing_state packing = {
      .state = state, .python = python, .numbers = address_map_create(state->gaps.arena)};
  uint64_t groups = python_stored(python, optimizer, "param_groups");
  uint64_t states = python_stored(python, optimizer, "state");
  if (python_kind_of(python, states) != PYTHON_DICT ||
      python_each_item(python, groups, number_group, &packing) != VISIT_DONE) {
    state_leave_out(state, key,
                    "this optimizer stores no state and param_groups as PyTorch's do; if it wraps "
                    "another, give that");
    return;
  }
  state_check_method(state, python, key, optimizer, "state_dict", "Optimizer");
  state_check_hooks(state, python, key, optimizer, "_optimizer_state_dict_pre_hooks", NO_HOOKS);
  state_check_hooks(state, python, key, optimizer, "_optimizer_state_dict_post_hooks", NO_HOOKS);
  state_open_dict(state);

  state_open_entry(state, "state");
  packing.key = state_key_in(state, key, "state");
  state_open_dict(state);
  if (python_each_item(python, states, add_parameter_state, &packing) == VISIT_BROKEN)
    state_add_gap(state, packing.key, STATE_BROKEN);
  state_close_dict(state);
  state_close_entry(state);

  state_open_entry(state, "param_groups");
  packing.key = state_key_in(state, key, "param_groups");
  packing.count = 0;
  state_open_list(state);
  python_each_item(python, groups, add_group, &packing);
  state_close_list(state);
  state_close_entry(state);

  state_close_dict(state);
}
